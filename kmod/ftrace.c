// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Once ftrace has shut itself down it takes no hook off again, and a module cannot refuse to go.
 * So nothing that ftrace holds may lie in this module or jump into it. Each ftrace_ops is
 * allocated, and FTRACE_OPS_FL_RECURSION makes the trampoline call through ops->func, which can be
 * pointed elsewhere without patching code.
 */
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "ftrace.h"

static atomic_t nr_attached;

static void on_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *fregs)
{
	tv_ftrace_call *call = ops->private;

	call(fregs);
}

/*
 * When ftrace_set_filter() runs out of memory it can return 0 with an empty filter, which matches
 * every function. A hash's contents are private, but all empty ones are the same object.
 */
static int set_filter(struct ftrace_ops *ops, const char *function)
{
	unsigned char name[32]; /* ftrace_set_filter() writes to it */
	const int len = strscpy((char *)name, function, sizeof(name));
	const int ret = ftrace_set_filter(ops, name, len, 1) ?: ftrace_set_notrace(ops, NULL, 0, 1);

	if (ret)
		return ret;
	if (rcu_access_pointer(ops->func_hash->filter_hash) ==
	    rcu_access_pointer(ops->func_hash->notrace_hash))
		return -ENOMEM;
	return 0;
}

/* ftrace_stub() is not exported, but the entry that ends ftrace's list of ops has it. */
static void abandon(struct ftrace_ops *ops)
{
	const struct ftrace_ops *last = ops;

	while (rcu_access_pointer(last->next))
		last = rcu_dereference_raw(last->next);
	WRITE_ONCE(ops->func, last->func);
	synchronize_rcu();
	synchronize_rcu_tasks();
}

/* @result is what ftrace last said of @ops. */
static void release(struct ftrace_ops *ops, int result)
{
	if (result == -ENODEV && rcu_access_pointer(ops->next)) {
		abandon(ops);
		return;
	}
	ftrace_free_filter(ops);
	kfree(ops);
}

/* The function is given by its name, or for NULL by its @address. */
static struct ftrace_ops *attach(const char *function, unsigned long address, tv_ftrace_call *call,
				 unsigned long flags)
{
	struct ftrace_ops *ops = kzalloc(sizeof(*ops), GFP_KERNEL);
	int ret;

	if (!ops)
		return ERR_PTR(-ENOMEM);
	ops->func = on_call;
	ops->private = call;
	ops->flags = FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_RECURSION | flags;
	ret = function ? set_filter(ops, function) : ftrace_set_filter_ip(ops, address, 0, 0);
	ret = ret ?: register_ftrace_function(ops);
	if (ret) {
		release(ops, ret);
		return ERR_PTR(ret);
	}
	atomic_inc(&nr_attached);
	return ops;
}

struct ftrace_ops *tv_ftrace_attach(const char *function, tv_ftrace_call *call)
{
	return attach(function, 0, call, TV_FTRACE_ARG_FLAGS);
}

struct ftrace_ops *tv_ftrace_attach_diverter(unsigned long function, tv_ftrace_call *call)
{
	return attach(NULL, function, call, TV_FTRACE_DIVERT_FLAGS | FTRACE_OPS_FL_IPMODIFY);
}

/* ftrace waits for the running callbacks of an allocated ops. */
void tv_ftrace_detach(struct ftrace_ops *ops)
{
	atomic_dec(&nr_attached);
	release(ops, unregister_ftrace_function(ops));
}

bool tv_ftrace_is_held_on(void)
{
	return atomic_read(&nr_attached);
}

/* No function lies at address 1, so this fails at once; but a dead ftrace says so first. */
bool tv_ftrace_is_dead(void)
{
	struct ftrace_ops ops = {};

	return ftrace_set_filter_ip(&ops, 1, 0, 0) == -ENODEV;
}
