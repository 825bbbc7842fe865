// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <unistd.h>

#include "lib/base/message.h"
#include "lib/job/audit.h"

socklen_t tv_audit_address(struct sockaddr_un *address, const char *name)
{
	const size_t len = strnlen(name, sizeof(address->sun_path) - 1);

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path + 1, name, len);
	return offsetof(struct sockaddr_un, sun_path) + 1 + len;
}

/* Once tracevet is gone anyone can take its socket's name, and a stranger could hold the job up. */
static bool is_trusted(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	return !getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

static bool send_request(int sock, const char *name, const struct tv_audit_message *message, int fd)
{
	struct sockaddr_un address;
	const socklen_t size = tv_audit_address(&address, name);

	return !TEMP_FAILURE_RETRY(connect(sock, (struct sockaddr *)&address, size)) &&
	       is_trusted(sock) && tv_message_send(sock, message, sizeof(*message), fd) > 0;
}

bool tv_audit_ask(const char *name, struct tv_audit_message *message, int fd, int *reply_fd)
{
	const int sock = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	const bool sent = sock >= 0 && send_request(sock, name, message, fd);
	bool answered;

	*reply_fd = -1;
	if (fd >= 0)
		close(fd);
	answered = sent && tv_message_receive(sock, message, sizeof(*message), reply_fd) ==
				   sizeof(*message);
	if (sock >= 0)
		close(sock);
	return answered;
}
