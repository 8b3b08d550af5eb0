/* Demangling, ranges, kallsyms, JIT files, and opening files for another user. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>

#include "binary/jit/jit.h"
#include "binary/kernel/kernel.h"
#include "binary/locate/files.h"
#include "binary/names/demangle.h"
#include "binary/names/ranges.h"
#include "profile/profile.h"
#include "support.h"

struct scratch_file {
	char path[32];
	int fd;
};

static void scratch_file_init(struct scratch_file *file)
{
	*file = (struct scratch_file){.path = "/tmp/cairn-test-XXXXXX"};
	file->fd = mkstemp(file->path);
	assert_true(file->fd >= 0);
}

static void scratch_file_deinit(struct scratch_file *file)
{
	unlink(file->path);
	close(file->fd);
}

static void append(const struct scratch_file *file, const void *bytes, size_t size)
{
	assert_int_equal(write(file->fd, bytes, size), size);
}

static void demangles(void **state)
{
	static const char *const cases[][2] = {
		{"_ZN1a1fEi.isra.0.cold", "a::f(int)"},
		{"_Z3maxIiET_S0_S0_", "max<int>(int, int)"},
		{"_Znwm@plt", "operator new(unsigned long)@plt"},
		{"_ZN4core3ptr9$LT$T$GT$17h0123456789abcdefE.llvm.42", "core::ptr::<T>"},
		{"_ZN4core9$LT$T$GT$E", "core::$LT$T$GT$"},
		{"_RNvCs1234_4spin5total", "spin::total"},
		{"_D3foo3barFiZv", "foo.bar(int)"},
		{"_Zero", ""},
		{"main", ""},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		SCOPED(strbuf_deinit) struct strbuf name = {0};
		assert_int_equal(demangle(str_from(cases[i][0]), &name), cases[i][1][0] != '\0');
		assert_str(strbuf_str(&name), cases[i][1]);
	}
}

static void counts_clones_as_their_function(void **state)
{
	static const char *const clones[] = {"foo.cold", "foo.isra.0", "foo.part.0.constprop.1",
					     "foo.llvm.123", "foo@@V_1"};
	for (size_t i = 0; i < ARRAY_LEN(clones); i++)
		assert_str(symbol_base_name(str_from(clones[i])), "foo");
	assert_str(symbol_base_name(STR("main.f.func1.2")), "main.f.func1.2");
}

static void sealed_ranges_agree_with_a_scan(void **state)
{
	enum { SPACE = 2000 };
	uint64_t seed = 1;
	AUTO_VEC range_vec given = {0};
	AUTO_VEC range_vec sealed = {0};
	for (uint32_t id = 0; id < 200; id++) {
		uint64_t start = random_below(&seed, SPACE);
		vec_push(&given, (struct range){start, start + 1 + random_below(&seed, 40), id});
	}
	vec_append(&sealed, given.data, given.len);
	ranges_seal(&sealed);
	for (uint64_t address = 0; address < SPACE; address++) {
		const struct range *best = NULL;
		vec_foreach (range, &given)
			if (range_holds(range, address) && (!best || range->start >= best->start))
				best = range;
		assert_int_equal(ranges_find(&sealed, address), best ? best->id : NO_ID);
	}
}

static void kallsyms_of_another_boot(void **state)
{
	const char *list = "ffffffff81000000 T _text\nffffffff81000000 T startup\r\n"
			   "ffffffff81000100 t work.cold\nffffffff81000200 D data\n";
	SCOPED(scratch_file_deinit) struct scratch_file file;
	scratch_file_init(&file);
	append(&file, list, strlen(list));
	struct kernel_request request = {
		.build_id = STR("another"), .anchor = STR("_text"), .anchor_address = 0xffffffff92000000};
	AUTO(kernel_symbols_destroy) struct kernel_symbols *kernel = NULL;
	assert_fails(kernel_symbols_create(NULL, &request, &kernel), "--kallsyms");
	assert_ok(kernel_symbols_create(&(struct search_paths){.kallsyms = file.path}, &request, &kernel));
	struct symbol_query queries[] = {{.address = 0xffffffff92000010},
					 {.address = 0xffffffff92000110},
					 {.address = 0xffffffff92000210}};
	kernel_symbols_lookup(kernel, queries, ARRAY_LEN(queries));
	assert_string_equal(queries[0].frames->name, "startup");
	assert_string_equal(queries[1].frames->name, "work");
	assert_int_equal(queries[2].frame_count, 0);
}

static void jitdump_that_grows_and_reuses_an_address(void **state)
{
	const uint32_t header[10] = {0x4A695444, 1, sizeof header};
	struct {
		uint32_t type, size;
		uint64_t time, ids, vma, start, code_size, index;
		char name[8];
	} loads[] = {{0, sizeof loads[0], 100, 0, 0, 0x1000, 64, 1, "first"},
		     {0, sizeof loads[0], 200, 0, 0, 0x1000, 64, 2, "second"}};
	SCOPED(scratch_file_deinit) struct scratch_file file;
	scratch_file_init(&file);
	AUTO(jit_symbols_destroy) struct jit_symbols *jit = jit_symbols_create(NULL, -1, false);
	jit_symbols_add_dump(jit, str_from(file.path));
	append(&file, header, sizeof header);
	append(&file, loads, sizeof loads - 8);
	assert_true(jit_symbols_refresh(jit));
	assert_string_equal(jit_symbols_lookup(jit, 0x1010, 250)->name, "first");
	append(&file, loads[1].name, 8);
	assert_true(jit_symbols_refresh(jit));
	assert_string_equal(jit_symbols_lookup(jit, 0x1010, 150)->name, "first");
	assert_string_equal(jit_symbols_lookup(jit, 0x1010, 250)->name, "second");
	assert_string_equal(jit_symbols_lookup(jit, 0x1010, NO_TIME)->name, "second");
	assert_null(jit_symbols_lookup(jit, 0x1040, 250));
}

static void write_own_map(const char *text, time_t age)
{
	AUTO(free) char *path = xasprintf("/tmp/perf-%d.map", getpid());
	AUTO(close) int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	struct timespec written = {.tv_sec = time(NULL) - age};
	assert_int_equal(futimens(fd, age ? (struct timespec[]){written, written} : NULL), 0);
}

static int remove_own_map(void **state)
{
	AUTO(free) char *path = xasprintf("/tmp/perf-%d.map", getpid());
	return unlink(path);
}

static void map_of_an_earlier_process_with_the_same_pid(void **state)
{
	write_own_map("1000 40 stale\n2000 40 stale too\n", 3600);
	AUTO(jit_symbols_destroy) struct jit_symbols *jit = jit_symbols_create(NULL, getpid(), true);
	jit_symbols_add_map(jit);
	assert_false(jit_symbols_refresh(jit));
	write_own_map("1000 40 fresh\n", 0);
	assert_true(jit_symbols_refresh(jit));
	assert_string_equal(jit_symbols_lookup(jit, 0x1010, NO_TIME)->name, "fresh");
	assert_null(jit_symbols_lookup(jit, 0x2010, NO_TIME));
}

static void map_that_is_written_anew(void **state)
{
	AUTO(jit_symbols_destroy) struct jit_symbols *jit = jit_symbols_create(NULL, getpid(), true);
	jit_symbols_add_map(jit);
	const char *const names[] = {"first", "a longer one", "short", "equal"};
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		AUTO(free) char *line = xasprintf("1000 40 %s\n", names[i]);
		write_own_map(line, 0);
		assert_true(jit_symbols_refresh(jit));
		assert_string_equal(jit_symbols_lookup(jit, 0x1010, NO_TIME)->name, names[i]);
		assert_false(jit_symbols_refresh(jit));
	}
}

static void root_opens_with_the_users_rights(void **state)
{
	if (geteuid() != 0)
		skip();
	SCOPED(scratch_file_deinit) struct scratch_file file;
	scratch_file_init(&file);
	struct file_view view = {0};
	file_view_act_as_owner(&view, &(struct stat){.st_uid = 65534});
	AUTO(close) int fd = -1;
	assert_int_equal(fchmod(file.fd, 0640), 0);
	assert_fails(file_view_open(&view, file.path, &fd), "Permission denied");
	assert_ok(file_view_open(&own_files, file.path, &fd));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(demangles),
		cmocka_unit_test(counts_clones_as_their_function),
		cmocka_unit_test(sealed_ranges_agree_with_a_scan),
		cmocka_unit_test(kallsyms_of_another_boot),
		cmocka_unit_test(jitdump_that_grows_and_reuses_an_address),
		cmocka_unit_test_teardown(map_of_an_earlier_process_with_the_same_pid, remove_own_map),
		cmocka_unit_test_teardown(map_that_is_written_anew, remove_own_map),
		cmocka_unit_test(root_opens_with_the_users_rights),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
