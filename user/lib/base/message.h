/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A message of a fixed size on a Unix socket, with at most one descriptor. */
#ifndef TV_BASE_MESSAGE_H
#define TV_BASE_MESSAGE_H

#include <sys/types.h>

/*
 * Both return the size of the message, or -1 with errno set; receiving returns 0 once the peer has
 * gone. @fd is -1 for no descriptor. One that is received is close-on-exec.
 */
ssize_t tv_message_send(int socket, const void *message, size_t size, int fd);
ssize_t tv_message_receive(int socket, void *message, size_t size, int *fd);

#endif
