// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <unistd.h>

#include "lib/job/audit.h"

union rights {
	struct cmsghdr header;
	char space[CMSG_SPACE(sizeof(int))];
};

socklen_t tv_audit_address(struct sockaddr_un *address, const char *name)
{
	const size_t len = strnlen(name, sizeof(address->sun_path) - 1);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path + 1, name, len);
	return offsetof(struct sockaddr_un, sun_path) + 1 + len;
}

bool tv_audit_send(int socket, const struct tv_audit_message *message, int fd)
{
	struct iovec data = { (void *)message, sizeof(*message) };
	struct msghdr header = { .msg_iov = &data, .msg_iovlen = 1 };
	union rights rights = { .space = { 0 } };

	if (fd >= 0) {
		rights.header.cmsg_len = CMSG_LEN(sizeof(fd));
		rights.header.cmsg_level = SOL_SOCKET;
		rights.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&rights.header), &fd, sizeof(fd));
		header.msg_control = &rights;
		header.msg_controllen = sizeof(rights);
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) == sizeof(*message);
}

bool tv_audit_receive(int socket, struct tv_audit_message *message, int *fd)
{
	struct iovec data = { message, sizeof(*message) };
	union rights rights = { .space = { 0 } };
	struct msghdr header = {
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = &rights,
		.msg_controllen = CMSG_LEN(sizeof(*fd)),
	};
	const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC));

	*fd = -1;
	if (rights.header.cmsg_type == SCM_RIGHTS)
		memcpy(fd, CMSG_DATA(&rights.header), sizeof(*fd));
	return size == sizeof(*message);
}

/* Once tracevet is gone anyone can take its socket's name, and a stranger could hold the job up. */
static bool is_trusted(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

bool tv_audit_ask(const char *name, struct tv_audit_message *message, int fd, int *reply_fd)
{
	const int sock = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	struct sockaddr_un address;
	const socklen_t size = tv_audit_address(&address, name);
	bool answered;

	*reply_fd = -1;
	if (sock < 0)
		return false;
	answered = !TEMP_FAILURE_RETRY(connect(sock, (struct sockaddr *)&address, size)) &&
		   is_trusted(sock) && tv_audit_send(sock, message, fd) &&
		   tv_audit_receive(sock, message, reply_fd);
	close(sock);
	return answered;
}
