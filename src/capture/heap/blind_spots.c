#include "capture/heap/blind_spots.h"

#include "binary/locate/files.h"
#include "runtimes/common/file_symbols.h"

enum { MOST_NAMED = 5 };

enum own_heap { OWN_HEAP_PYTHON, OWN_HEAP_JAVA, OWN_HEAP_JAVASCRIPT, OWN_HEAP_COUNT };

static const struct {
	const char *file_names[2]; /* their starts */
	const char *warning;
} own_heaps[OWN_HEAP_COUNT] = {
	[OWN_HEAP_PYTHON] =
		{{"python", "libpython"},
		 "Python takes objects of up to 512 bytes from arenas of its own, so --heap shows only the "
		 "arenas; run it with PYTHONMALLOC=malloc to see each object"},
	[OWN_HEAP_JAVA] = {{"libjvm.so"},
			   "--heap sees the JVM's native memory, and its Java heap as a few mappings, but no "
			   "Java objects; for those, use "
			   "async-profiler's '-e alloc -o collapsed', whose output Cairn reads"},
	[OWN_HEAP_JAVASCRIPT] =
		{{"node", "libnode.so"},
		 "--heap sees Node's native memory, but not its JavaScript objects; for those, use "
		 "'node --heap-prof'"},
};

void blind_spots_deinit(struct blind_spots *spots)
{
	strset_deinit(&spots->probed);
	strset_deinit(&spots->programs);
	strset_deinit(&spots->unseen);
	map_deinit(&spots->by_pid);
	vec_deinit(&spots->started);
}

static void settle(struct blind_spots *spots, const struct started_program *program)
{
	if (program->is_unseen && program->path != NO_ID)
		strset_add(&spots->unseen, spots->programs.items.data[program->path]);
}

static struct started_program *find_started(const struct blind_spots *spots, int32_t pid)
{
	uint32_t number = map_get(&spots->by_pid, (uint32_t)pid);
	return number == NO_ID ? NULL : &spots->started.data[number];
}

void blind_spots_exec(struct blind_spots *spots, int32_t pid)
{
	uint32_t number = map_number(&spots->by_pid, (uint32_t)pid);
	vec_resize(&spots->started, spots->by_pid.entries.len, 0);
	settle(spots, &spots->started.data[number]);
	spots->started.data[number] = (struct started_program){.path = NO_ID, .is_unseen = true};
}

/* "node" and "python3.11d" are such names, and "nodemon" is not. */
static bool is_named(struct str path, const char *start)
{
	struct str rest = str_basename(path);
	return start && str_strip_prefix(&rest, str_from(start)) &&
	       (!rest.len || rest.ptr[0] == '.' || char_is_digit(rest.ptr[0]));
}

static void note_runtimes(struct blind_spots *spots, struct str path, enum own_heap first)
{
	for (enum own_heap heap = first; heap < OWN_HEAP_COUNT; heap++)
		if (is_named(path, own_heaps[heap].file_names[0]) ||
		    is_named(path, own_heaps[heap].file_names[1]))
			spots->runtimes |= 1u << heap;
}

void blind_spots_map(struct blind_spots *spots, int32_t pid, struct str path)
{
	/* Of a Python that was started here, the library knows better. */
	note_runtimes(spots, path, OWN_HEAP_PYTHON + 1);
	struct started_program *program = find_started(spots, pid);
	if (!program)
		return;
	if (program->path == NO_ID)
		program->path = strset_add(&spots->programs, path);
	if (strset_find(&spots->probed, path) != NO_ID)
		program->is_unseen = false;
}

void blind_spots_hello(struct blind_spots *spots, int32_t pid, bool hides_small_objects)
{
	struct started_program *program = find_started(spots, pid);
	if (program)
		program->is_unseen = false;
	spots->runtimes |= (unsigned)hides_small_objects << OWN_HEAP_PYTHON;
}

void blind_spots_attach(struct blind_spots *spots, struct str path, bool is_program)
{
	note_runtimes(spots, path, OWN_HEAP_PYTHON);
	if (is_program)
		strset_add(&spots->programs, path);
}

static const char *explain_unseen(struct image *image, bool can_probe)
{
	GElf_Phdr interpreter;
	struct file_symbol allocator = {0};
	if (image)
		file_find_symbols(image, (const char *[]){"malloc"}, 1, &allocator);
	if (image && !image->is_64)
		return "it is a 32-bit program; build it for 64 bits";
	if (image && image->opened.st_mode & (S_ISUID | S_ISGID))
		return "the loader preloads nothing into a setuid or setgid program; record a copy without "
		       "that bit, or "
		       "attach to it with sudo and -p";
	if (!image || (image_program_header(image, PT_INTERP, &interpreter) && !allocator.address))
		return "it did not load Cairn's library; it must keep LD_PRELOAD and CAIRN_HEAP, and Cairn's "
		       "user and "
		       "namespaces, or else attach to it with sudo and -p";
	if (!allocator.address)
		return "it is static and has no symbol for malloc; record a build that is not stripped, or "
		       "one that is "
		       "linked dynamically";
	return can_probe ? "its allocator is linked in, and needs uprobes from the start; name it in the "
			   "command, or "
			   "attach to it with -p"
			 : "its allocator is linked in, and needs uprobes; record with sudo, or link it "
			   "dynamically";
}

/* Gives whether there was anything to say. */
static bool warn_about_program(const struct blind_spots *spots, struct str path, bool can_probe,
			       struct builder *builder)
{
	int fd = -1;
	AUTO(image_destroy) struct image *image = NULL;
	error_destroy(file_view_open(&own_files, path.ptr, &fd)
			      ?: image_from_fd(fd, path.ptr, IMAGE_COPIED, &image));
	if (image_has_section(image, ".go.buildinfo"))
		builder_warn(builder,
			     "--heap cannot see the objects of %s, as Go has a heap of its own; write a "
			     "profile with "
			     "runtime/pprof's WriteHeapProfile, which Cairn reads",
			     str_basename(path).ptr);
	else if (strset_find(&spots->unseen, path) != NO_ID)
		builder_warn(builder, "--heap cannot see the allocations of %s: %s", str_basename(path).ptr,
			     explain_unseen(image, can_probe));
	else
		return false;
	return true;
}

void blind_spots_warn(struct blind_spots *spots, bool can_probe, struct builder *builder)
{
	vec_foreach (program, &spots->started)
		settle(spots, program);
	size_t named = 0;
	for (size_t i = 0; i < spots->programs.items.len && named < MOST_NAMED; i++)
		named += warn_about_program(spots, spots->programs.items.data[i], can_probe, builder);
	if (spots->unseen.items.len > MOST_NAMED)
		builder_warn(builder, "--heap cannot see the allocations of %zu programs in all",
			     spots->unseen.items.len);
	for (enum own_heap heap = 0; heap < OWN_HEAP_COUNT; heap++)
		if (spots->runtimes >> heap & 1)
			builder_warn(builder, "%s", own_heaps[heap].warning);
}
