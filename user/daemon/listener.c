// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/listener.h"

#define BACKLOG 512

/* Left alone, the kernel would queue megabytes for each client that does not read. */
#define SOCKET_BUFFER 65536

/* Returns the port, or NULL. */
static const char *split_address(const char *address, char host[static NI_MAXHOST])
{
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	int len = colon ? (int)(colon - address) : 0;

	if (len > 2 && address[0] == '[' && address[len - 1] == ']') {
		address++;
		len -= 2;
	} else if (memchr(address, ':', len)) {
		return NULL;
	}
	if (len)
		snprintf(host, NI_MAXHOST, "%.*s", len, address);
	else
		snprintf(host, NI_MAXHOST, "127.0.0.1");
	/* getaddrinfo() would wrap a port that is too large. */
	if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > 65535)
		return NULL;
	return port;
}

/* "localhost" may have both kinds of address, and its IPv4 one is what clients are sure to try. */
static const struct addrinfo *prefer_ipv4(const struct addrinfo *list)
{
	for (const struct addrinfo *info = list; info; info = info->ai_next) {
		if (info->ai_family == AF_INET)
			return info;
	}
	return list;
}

static int listen_on(const struct addrinfo *info)
{
	const int fd = socket(info->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const int on = 1, size = SOCKET_BUFFER;

	if (fd < 0)
		return -1;
	if (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &size, sizeof(size)) ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size)) ||
	    bind(fd, info->ai_addr, info->ai_addrlen) || listen(fd, BACKLOG)) {
		close(fd);
		return -1;
	}
	return fd;
}

int listener_open(const char *address, struct tv_error *err)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	char host[NI_MAXHOST];
	const char *port = split_address(address, host);
	struct addrinfo *list;
	int ret, fd;

	if (!port)
		return tv_fail(
			err,
			"--listen takes PORT, ADDRESS:PORT or [IPV6]:PORT with a port up to 65535, not '%s'",
			address);
	ret = getaddrinfo(host, port, &hints, &list);
	if (ret)
		return tv_fail(err, "cannot listen on %s: %s", address, gai_strerror(ret));
	fd = listen_on(prefer_ipv4(list));
	if (fd < 0)
		tv_error_set(err, "cannot listen on %s: %m", address);
	freeaddrinfo(list);
	return fd;
}

void listener_announce(int listener)
{
	struct sockaddr_storage bound = { 0 };
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	if (getsockname(listener, (struct sockaddr *)&bound, &size) ||
	    getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV))
		return;
	if (bound.ss_family == AF_INET6)
		warnx("serving http://[%s]:%s/metrics", host, port);
	else
		warnx("serving http://%s:%s/metrics", host, port);
}
