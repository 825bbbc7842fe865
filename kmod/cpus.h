/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TV_KMOD_CPUS_H
#define TV_KMOD_CPUS_H

struct seq_file;
struct tv_cpu_id;

/* Reads every CPU's identity, now and as CPUs come online. */
int tv_cpus_init(void);
void tv_cpus_exit(void);
int tv_cpus_show(struct seq_file *seq, void *unused);

/* Each architecture has these two. The first runs on the CPU in question, with @id zeroed. */
void tv_cpu_read(struct tv_cpu_id *id);
void tv_cpu_show(struct seq_file *seq, unsigned int cpu, const struct tv_cpu_id *id);

#endif
