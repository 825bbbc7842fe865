/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the shim, inside each of the job's processes, says to `tracevet run`.
 *
 * The shim connects to the abstract socket named in the environment, sends one request, and waits
 * for the reply. That wait is the point: the process stands still between mapping a file and
 * running any of it, so probes can be put in first. If tracevet is gone, the job just carries on.
 *
 *	LOADED + the file   ->   the file's runtime number + the counts, if it has a library
 *	FORKED              ->   (once the child is probed like its parent)
 *	UNSENT, UNCOUNTED   ->   (once it is noted that LOADED did not work)
 *
 * LOADED takes two free descriptors, and the others one.
 */
#ifndef TV_JOB_AUDIT_H
#define TV_JOB_AUDIT_H

#include <sys/socket.h>
#include <sys/un.h>

#include <tracevet/types.h>

#define TV_AUDIT_SHIM "tracevet-audit.so"
#define TV_AUDIT_SOCKET "TRACEVET_RUN"

/* libipt's soname, and what packagers' renamed copies begin with. */
#define TV_LIBIPT_SONAME "libipt"

enum tv_audit_type {
	TV_AUDIT_LOADED,
	TV_AUDIT_LOADED_LIBIPT, /* and its decoders are wrapped */
	TV_AUDIT_FORKED,
	TV_AUDIT_UNSENT, /* a file was loaded, and did not reach tracevet */
	TV_AUDIT_UNCOUNTED, /* libipt was loaded, and the counts did not reach the shim */
	TV_AUDIT_REPLY,
};

struct tv_audit_message {
	u32 type;
	u32 runtime; /* names a probed CUDA runtime in a reply and in FORKED; 0 is none */
	u64 address; /* within the file, in UNSENT */
};

/* Where a call leaves an overflow for its caller. */
enum tv_ipt_yield {
	TV_IPT_NOTHING,
	TV_IPT_PACKET,
	TV_IPT_EVENT,
};

/*
 * The calls that move a decoder through a trace. The others only ask about its state, and an
 * answer such as "no time yet" is no fault.
 */
#define TV_IPT_CALLS(X, ...)                            \
	X(pt_pkt_next, PACKET, __VA_ARGS__)             \
	X(pt_pkt_sync_forward, NOTHING, __VA_ARGS__)    \
	X(pt_pkt_sync_backward, NOTHING, __VA_ARGS__)   \
	X(pt_pkt_sync_set, NOTHING, __VA_ARGS__)        \
	X(pt_evt_next, EVENT, __VA_ARGS__)              \
	X(pt_evt_sync_forward, NOTHING, __VA_ARGS__)    \
	X(pt_evt_sync_backward, NOTHING, __VA_ARGS__)   \
	X(pt_evt_sync_set, NOTHING, __VA_ARGS__)        \
	X(pt_qry_cond_branch, NOTHING, __VA_ARGS__)     \
	X(pt_qry_indirect_branch, NOTHING, __VA_ARGS__) \
	X(pt_qry_event, EVENT, __VA_ARGS__)             \
	X(pt_qry_sync_forward, NOTHING, __VA_ARGS__)    \
	X(pt_qry_sync_backward, NOTHING, __VA_ARGS__)   \
	X(pt_qry_sync_set, NOTHING, __VA_ARGS__)        \
	X(pt_insn_next, NOTHING, __VA_ARGS__)           \
	X(pt_insn_event, EVENT, __VA_ARGS__)            \
	X(pt_insn_sync_forward, NOTHING, __VA_ARGS__)   \
	X(pt_insn_sync_backward, NOTHING, __VA_ARGS__)  \
	X(pt_insn_sync_set, NOTHING, __VA_ARGS__)       \
	X(pt_insn_resync, NOTHING, __VA_ARGS__)         \
	X(pt_blk_next, NOTHING, __VA_ARGS__)            \
	X(pt_blk_event, EVENT, __VA_ARGS__)             \
	X(pt_blk_sync_forward, NOTHING, __VA_ARGS__)    \
	X(pt_blk_sync_backward, NOTHING, __VA_ARGS__)   \
	X(pt_blk_sync_set, NOTHING, __VA_ARGS__)        \
	X(pt_blk_resync, NOTHING, __VA_ARGS__)

#define TV_IPT_NUMBER(call, ...) TV_IPT_##call,
enum tv_ipt_call {
	TV_IPT_CALLS(TV_IPT_NUMBER) TV_IPT_NR_CALLS
};

static inline const char *tv_ipt_call_name(enum tv_ipt_call call)
{
#define TV_IPT_NAME(call, ...) #call,
	static const char *const names[] = { TV_IPT_CALLS(TV_IPT_NAME) };

	return names[call];
}

struct tv_ipt_counts {
	u64 overflows;
	u64 errors[64]; /* by libipt's code; the last one takes any that is larger */
};

/* Shared memory, so a count is safe from the moment it is made. */
struct tv_audit_counts {
	struct tv_ipt_counts ipt[TV_IPT_NR_CALLS];
	u64 unprobed_forks; /* children that could not say FORKED */
};

/* Returns the address's length. */
socklen_t tv_audit_address(struct sockaddr_un *address, const char *name);

/*
 * The shim's side: replaces the request in @message with the reply, and sets @reply_fd or -1.
 * It closes @fd, unless that is -1, to make room for the one that comes back.
 */
bool tv_audit_ask(const char *name, struct tv_audit_message *message, int fd, int *reply_fd);

#endif
