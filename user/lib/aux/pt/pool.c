// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A job is a slice of a stream. Whoever takes it guesses that a packet starts at its first byte,
 * and notes the state after LEAD_IN bytes, by when a wrong guess has nearly always healed. Jobs are
 * merged in order: the stream is fed the lead-in, and if it reaches the same state it takes over
 * the job's counts. If not, it is fed the rest too.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "lib/aux/pt/pool.h"
#include "lib/aux/pt/simd/lanes.h"
#include "lib/base/cache.h"
#include "lib/base/thread.h"

#define JOB_SIZE (512 << 10)
#define MAX_JOBS TV_MAX_THREADS
#define JOBS_PER_THREAD 4
#define LEAD_IN 96
#define MAX_JOB_FINDINGS 2048

/* Below this size it is faster to copy pieces together than to scan them apart. */
#define SMALL_PIECE (32 << 10)
#define GATHER_SIZE (128 << 10)
#define MAX_BUFFERS 192
#define WRITE_AHEAD 4096

struct job {
	struct tv_pt_queue *queue;
	const u8 *bytes;
	size_t size;
	u8 *buffer; /* to be given back, if the bytes were gathered */
	bool done;

	struct tv_pt_state entry;
	struct tv_pt_stream guess;
	unsigned int nr_findings; /* may exceed what is kept */
	struct tv_pt_finding findings[MAX_JOB_FINDINGS];
};

struct tv_pt_pool {
	const struct tv_pt_classifier *classifier;
	struct tv_pt_lanes *lanes; /* the caller's */
	unsigned int nr_wanted, nr_workers;
	pthread_t workers[TV_MAX_THREADS];

	unsigned int nr_buffers, nr_spare;
	u8 *spare[MAX_BUFFERS];

	/* Guards @posted, @taken, @closing and each job's @done. */
	pthread_mutex_t lock;
	pthread_cond_t job_posted, job_done;
	bool closing;
	u64 merged, taken, posted;
	unsigned int nr_jobs;
	struct job jobs[];
};

static void keep_finding(struct tv_pt_stream *guess, const struct tv_pt_finding *finding)
{
	struct job *job = guess->owner;

	if (job->nr_findings < MAX_JOB_FINDINGS)
		job->findings[job->nr_findings] = *finding;
	job->nr_findings++;
}

static void run_job(struct job *job, struct tv_pt_lanes *lanes)
{
	struct tv_pt_stream *guess = &job->guess;

	/* Bytes taken for an opcode by mistake can be an error: start again behind them. */
	for (size_t skip = 0; skip < TV_PT_MAX_SIZE; skip++) {
		tv_pt_stream_init(guess);
		guess->state.sync = TV_PT_IN_SYNC;
		guess->state.offset = skip;
		tv_pt_stream_feed(guess, job->bytes + skip, LEAD_IN - skip, NULL);
		if (guess->state.sync == TV_PT_IN_SYNC)
			break;
	}
	job->entry = guess->state;
	job->nr_findings = 0;
	guess->counts = (struct tv_pt_counts){};
	guess->state.tsc = TV_PT_NO_TSC;
	guess->listener.finding = keep_finding;
	guess->owner = job;
	tv_pt_stream_feed(guess, job->bytes + LEAD_IN, job->size - LEAD_IN, lanes);
}

/* Called, and returns, with the lock held. */
static void take_job(struct tv_pt_pool *pool, struct tv_pt_lanes *lanes)
{
	struct job *job = &pool->jobs[pool->taken++ % pool->nr_jobs];

	pthread_mutex_unlock(&pool->lock);
	run_job(job, lanes);
	pthread_mutex_lock(&pool->lock);
	job->done = true;
}

static void *work(void *arg)
{
	struct tv_pt_pool *pool = arg;
	struct tv_pt_lanes *lanes = tv_pt_lanes_new(pool->classifier);

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->taken == pool->posted) {
			pthread_cond_wait(&pool->job_posted, &pool->lock);
			continue;
		}
		take_job(pool, lanes);
		pthread_cond_signal(&pool->job_done);
	}
	pthread_mutex_unlock(&pool->lock);
	free(lanes);
	return NULL;
}

static bool guessed_right(const struct job *job, const struct tv_pt_state *state)
{
	const struct tv_pt_state *entry = &job->entry;

	return state->sync == TV_PT_IN_SYNC && entry->sync == TV_PT_IN_SYNC &&
	       state->bip_size == entry->bip_size && state->in_psb == entry->in_psb &&
	       state->nr_pending == entry->nr_pending && state->nr_zeros == entry->nr_zeros &&
	       job->nr_findings <= MAX_JOB_FINDINGS;
}

/* The job counted its offsets from its own first byte, and knew no TSC from before it. */
static void adopt(struct tv_pt_stream *stream, const struct job *job)
{
	const u64 base = stream->state.offset - LEAD_IN, tsc = stream->state.tsc;

	for (unsigned int i = 0; stream->listener.finding && i < job->nr_findings; i++) {
		struct tv_pt_finding finding = job->findings[i];

		finding.offset += base;
		if (finding.tsc == TV_PT_NO_TSC)
			finding.tsc = tsc;
		stream->listener.finding(stream, &finding);
	}
	tv_pt_counts_add(&stream->counts, &job->guess.counts);
	stream->state = job->guess.state;
	stream->state.offset += base;
	stream->state.lost_at += base;
	if (stream->state.tsc == TV_PT_NO_TSC)
		stream->state.tsc = tsc;
}

/* Merges the oldest job, and works on others for as long as it is not done. */
static void merge_job(struct tv_pt_pool *pool)
{
	const struct job *job = &pool->jobs[pool->merged++ % pool->nr_jobs];
	struct tv_pt_stream *stream = &job->queue->stream;

	pthread_mutex_lock(&pool->lock);
	while (!job->done) {
		if (pool->taken < pool->posted)
			take_job(pool, pool->lanes);
		else
			pthread_cond_wait(&pool->job_done, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);

	tv_pt_stream_feed(stream, job->bytes, LEAD_IN, NULL);
	if (guessed_right(job, &stream->state))
		adopt(stream, job);
	else
		tv_pt_stream_feed(stream, job->bytes + LEAD_IN, job->size - LEAD_IN, pool->lanes);
	if (job->buffer)
		pool->spare[pool->nr_spare++] = job->buffer;
	job->queue->nr_jobs--;
}

/* A thread that cannot be started leaves more to the others. */
static void start_worker(struct tv_pt_pool *pool)
{
	if (tv_thread_start(&pool->workers[pool->nr_workers], work, pool))
		pool->nr_wanted = pool->nr_workers;
	else
		pool->nr_workers++;
}

static void post_job(struct tv_pt_pool *pool, struct tv_pt_queue *queue, const u8 *bytes,
		     size_t size, u8 *buffer)
{
	struct job *job = &pool->jobs[pool->posted % pool->nr_jobs];

	if (pool->posted - pool->merged == pool->nr_jobs)
		merge_job(pool);
	job->queue = queue;
	job->bytes = bytes;
	job->size = size;
	job->buffer = buffer;
	job->done = false;
	queue->nr_jobs++;

	pthread_mutex_lock(&pool->lock);
	pool->posted++;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->job_posted);
	if (pool->nr_workers < pool->nr_wanted && pool->posted > 1)
		start_worker(pool);
}

static void feed_now(struct tv_pt_pool *pool, struct tv_pt_queue *queue, const u8 *bytes,
		     size_t size)
{
	while (queue->nr_jobs)
		merge_job(pool);
	if (size)
		tv_pt_stream_feed(&queue->stream, bytes, size, pool->lanes);
}

void tv_pt_pool_flush(struct tv_pt_pool *pool, struct tv_pt_queue *queue)
{
	tv_pt_lanes_expect_copy(pool->lanes, true);
	feed_now(pool, queue, queue->gathered, queue->nr_gathered);
	tv_pt_lanes_expect_copy(pool->lanes, false);
	if (queue->gathered)
		pool->spare[pool->nr_spare++] = queue->gathered;
	queue->gathered = NULL;
	queue->nr_gathered = 0;
}

static void send_gathered(struct tv_pt_pool *pool, struct tv_pt_queue *queue)
{
	if (pool->nr_wanted && queue->nr_gathered > LEAD_IN) {
		post_job(pool, queue, queue->gathered, queue->nr_gathered, queue->gathered);
		queue->gathered = NULL;
		queue->nr_gathered = 0;
	} else if (queue->gathered) {
		tv_pt_pool_flush(pool, queue);
	}
}

/* Returns false if so many queues hold buffers that none is left. */
static bool gather(struct tv_pt_pool *pool, struct tv_pt_queue *queue, const u8 *bytes, size_t size)
{
	if (queue->nr_gathered + size > GATHER_SIZE)
		send_gathered(pool, queue);
	if (!queue->gathered && pool->nr_spare) {
		queue->gathered = pool->spare[--pool->nr_spare];
	} else if (!queue->gathered && pool->nr_buffers < MAX_BUFFERS) {
		queue->gathered = malloc(GATHER_SIZE);
		pool->nr_buffers++;
	}
	if (!queue->gathered)
		return false;
	memcpy(queue->gathered + queue->nr_gathered, bytes, size);
	queue->nr_gathered += size;
	/* The buffer was last in another core's cache, and each store would wait to get it back. */
	for (size_t at = 0; at < MIN(size, WRITE_AHEAD); at += TV_CACHE_LINE)
		__builtin_prefetch(queue->gathered + queue->nr_gathered + WRITE_AHEAD - at, 1);
	return true;
}

void tv_pt_pool_feed(struct tv_pt_pool *pool, struct tv_pt_queue *queue, const u8 *bytes,
		     size_t size, bool lent)
{
	/* A listener to packets hears them in the order in which they were fed. */
	if (queue->stream.listener.packet) {
		feed_now(pool, queue, bytes, size);
		return;
	}
	if (size < SMALL_PIECE && gather(pool, queue, bytes, size))
		return;
	send_gathered(pool, queue);
	if (!lent || !pool->nr_wanted || size < SMALL_PIECE) {
		feed_now(pool, queue, bytes, size);
		return;
	}
	for (size_t nr_slices = howmany(size, JOB_SIZE); nr_slices; nr_slices--) {
		const size_t slice = size / nr_slices;

		post_job(pool, queue, bytes, slice, NULL);
		bytes += slice;
		size -= slice;
	}
}

struct tv_pt_pool *tv_pt_pool_new(const struct tv_pt_classifier *classifier,
				  unsigned int nr_threads)
{
	const unsigned int nr_jobs = MIN(nr_threads * JOBS_PER_THREAD, MAX_JOBS);
	struct tv_pt_pool *pool = calloc(1, sizeof(*pool) + nr_jobs * sizeof(pool->jobs[0]));

	if (!pool)
		return NULL;
	pool->classifier = classifier;
	pool->lanes = tv_pt_lanes_new(classifier);
	pool->nr_wanted = MIN(nr_threads, TV_MAX_THREADS) - 1;
	pool->nr_jobs = nr_jobs;
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->job_posted, NULL);
	pthread_cond_init(&pool->job_done, NULL);
	return pool;
}

void tv_pt_pool_free(struct tv_pt_pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_broadcast(&pool->job_posted);
	while (pool->nr_workers)
		pthread_join(pool->workers[--pool->nr_workers], NULL);
	while (pool->nr_spare)
		free(pool->spare[--pool->nr_spare]);
	free(pool->lanes);
	free(pool);
}
