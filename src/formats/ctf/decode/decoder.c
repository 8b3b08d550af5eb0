#include "formats/ctf/decode/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/parallel.h"
#include "formats/ctf/decode/memory_watch.h"
#include "formats/ctf/decode/worker.h"

/* Streams differ in size. With more workers than CPUs, the scheduler evens that out. */
enum { WORKERS_PER_CPU = 4 };
enum { MOST_AHEAD_BYTES = 32 << 20 }; /* for all the workers together */

/* What the first child has done, in memory that it shares with Cairn. */
struct opening {
	size_t opened, workers;
	char failure[1024];
};

struct request {
	const struct decoded_trace *traces;
	size_t count;
	VEC(int) pipes; /* the ends to write to */
	struct opening *opening;
};

typedef VEC(struct stream_job) stream_job_vec;

static void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		alloc_failed();
	return memory;
}

static void exit_without_core(int signal_number)
{
	(void)signal_number;
	_exit(EXIT_FAILURE);
}

static void settle_in_child(void)
{
	int nowhere = open("/dev/null", O_WRONLY);
	dup2(nowhere, STDERR_FILENO);
	signal(SIGABRT, exit_without_core);
	signal(SIGCHLD, SIG_DFL);
}

static void open_trace(const struct decoded_trace *trace, bt_graph *graph, stream_job_vec *streams,
		       struct opening *opening)
{
	const bt_component_source *source;
	memory_watch_start(trace->folder);
	const struct error *err = babeltrace_add_source(graph, trace->folder, &source);
	memory_watch_stop();
	if (err) {
		snprintf(opening->failure, sizeof opening->failure, "%s", err->message);
		_exit(EXIT_FAILURE);
	}
	for (uint64_t i = 0; i < bt.component_source_get_output_port_count(source); i++)
		vec_push(streams,
			 (struct stream_job){bt.component_source_borrow_output_port_by_index_const(source, i),
					     trace->name, trace->shortened, 0});
}

/* Neighbours tend to be of a size, so the streams are dealt out like cards. */
static struct worker_job *share_out(const struct request *request, bt_graph *graph,
				    const stream_job_vec *streams)
{
	size_t workers = request->opening->workers;
	struct worker_job *jobs = map_shared(workers * sizeof *jobs);
	struct stream_job *next = map_shared(streams->len * sizeof *next);
	for (size_t i = 0; i < workers; i++) {
		jobs[i] = (struct worker_job){.graph = graph,
					      .streams = next,
					      .pipe = request->pipes.data[i],
					      .most_ahead = MOST_AHEAD_BYTES / workers};
		for (size_t dealt = i; dealt < streams->len; dealt += workers, jobs[i].stream_count++)
			*next++ = streams->data[dealt];
	}
	return jobs;
}

/* A pipe ends when its own worker does, so no other may hold it. */
static pid_t start_worker(const struct request *request, struct worker_job *job)
{
	pid_t pid = fork();
	if (pid < 0)
		close(job->pipe);
	if (pid != 0)
		return pid;
	vec_foreach (pipe, &request->pipes)
		if (*pipe != job->pipe)
			close(*pipe);
	worker_run(job);
}

static void supervise(const struct request *request, struct worker_job *jobs, size_t count)
{
	AUTO(free) pid_t *pids = xcalloc(count, sizeof *pids);
	for (size_t i = 0; i < count; i++)
		pids[i] = start_worker(request, &jobs[i]);
	int status;
	for (pid_t ended; (ended = TEMP_FAILURE_RETRY(wait(&status))) > 0;) {
		size_t i = 0;
		while (i + 1 < count && pids[i] != ended)
			i++;
		/* SIGKILL comes from outside, and says nothing about the stream. */
		bool was_killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
		if (status && !was_killed && worker_prepare_rerun(&jobs[i])) {
			pids[i] = start_worker(request, &jobs[i]);
		} else {
			pids[i] = 0;
			close(jobs[i].pipe);
		}
	}
}

/* Closing `opening_pipe` tells Cairn that `opening` is complete. */
static _Noreturn void run_child(const struct request *request, int opening_pipe)
{
	settle_in_child();
	struct opening *opening = request->opening;
	bt_graph *graph = babeltrace_graph_create();
	stream_job_vec streams = {0};
	for (; opening->opened < request->count; opening->opened++)
		open_trace(&request->traces[opening->opened], graph, &streams, opening);
	opening->workers = MIN(streams.len, request->pipes.len);
	close(opening_pipe);
	if (opening->workers)
		supervise(request, share_out(request, graph, &streams), opening->workers);
	_exit(EXIT_SUCCESS);
}

static struct error *fork_child(struct decoder *decoder, struct request *request, size_t most_workers)
{
	int ends[2];
	while (request->pipes.len <= most_workers) {
		if (pipe2(ends, O_CLOEXEC) < 0)
			return error_errno("cannot make a pipe");
		vec_push(&decoder->pipes, ends[0]);
		vec_push(&request->pipes, ends[1]);
	}
	decoder->pid = fork();
	if (decoder->pid)
		return decoder->pid < 0 ? error_errno("cannot start a process") : NULL;
	vec_foreach (pipe, &decoder->pipes)
		close(*pipe);
	int opening_pipe = vec_pop(&request->pipes);
	run_child(request, opening_pipe);
}

static struct error *await_opening(struct decoder *decoder, const struct request *request)
{
	const struct opening *opening = request->opening;
	char nothing;
	if (decoder->pipes.len)
		(void)!TEMP_FAILURE_RETRY(read(vec_last(&decoder->pipes), &nothing, sizeof nothing));
	while (decoder->pipes.len > opening->workers)
		close(vec_pop(&decoder->pipes));
	if (opening->opened == request->count)
		return NULL;
	return error_new("%s: %s", request->traces[opening->opened].name,
			 *opening->failure
				 ? opening->failure
				 : "libbabeltrace2 failed: the metadata or the size of a packet is damaged");
}

static struct error *start(struct decoder *decoder, const struct decoded_trace *traces, size_t count,
			   size_t most_workers)
{
	*decoder = (struct decoder){0};
	struct request request = {
		.traces = traces, .count = count, .opening = map_shared(sizeof(struct opening))};
	struct error *err = fork_child(decoder, &request, most_workers);
	vec_foreach (pipe, &request.pipes)
		close(*pipe);
	vec_deinit(&request.pipes);
	if (!err)
		err = await_opening(decoder, &request);
	munmap(request.opening, sizeof(struct opening));
	return err;
}

struct error *decoder_init(struct decoder *decoder, const struct decoded_trace *traces, size_t count)
{
	size_t cpus = parallel_threads();
	return start(decoder, traces, count, cpus > 1 ? WORKERS_PER_CPU * cpus : 1);
}

void decoder_deinit(struct decoder *decoder)
{
	vec_foreach (pipe, &decoder->pipes)
		close(*pipe);
	vec_deinit(&decoder->pipes);
	if (decoder->pid > 0)
		TEMP_FAILURE_RETRY(waitpid(decoder->pid, NULL, 0));
	decoder->pid = 0;
}

bool decoder_can_open(const char *folder)
{
	SCOPED(decoder_deinit) struct decoder decoder;
	AUTO(error_destroy)
	struct error *err = start(&decoder, &(struct decoded_trace){folder, folder, NULL}, 1, 0);
	return !err;
}
