/* Paths below another root, and the view of a process that has gone. */
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "binary/locate/confined_open.h"
#include "binary/locate/files.h"

struct tree {
	char folder[32];
	int root;
};

static const char *const links[][2] = {{"/lib/file", "absolute"},
				       {"../../../../lib", "upward"},
				       {"loop", "loop"},
				       {"/proc/self/exe", "outside"}};

static int make_tree(void **state)
{
	static struct tree tree = {.folder = "/tmp/cairn-root-XXXXXX"};
	tree.root = open(mkdtemp(tree.folder), O_PATH | O_DIRECTORY);
	bool failed = fchmodat(tree.root, ".", 0755, 0) < 0 || mkdirat(tree.root, "lib", 0755) < 0 ||
		      close(openat(tree.root, "lib/file", O_CREAT | O_WRONLY, 0644)) < 0;
	for (size_t i = 0; i < ARRAY_LEN(links); i++)
		failed |= symlinkat(links[i][0], tree.root, links[i][1]) < 0;
	*state = &tree;
	return failed;
}

static int remove_tree(void **state)
{
	const struct tree *tree = *state;
	for (size_t i = 0; i < ARRAY_LEN(links); i++)
		unlinkat(tree->root, links[i][1], 0);
	unlinkat(tree->root, "lib/file", 0);
	unlinkat(tree->root, "lib", AT_REMOVEDIR);
	close(tree->root);
	return rmdir(tree->folder);
}

static int errno_of(const struct tree *tree, const char *path, bool follows_links)
{
	AUTO(close) int fd = confined_open(tree->root, path, O_RDONLY, follows_links);
	return fd < 0 ? errno : 0;
}

static void paths_stay_below_the_root(void **state)
{
	static const char *const found[] = {"/lib/file", "lib//./file", "/../../lib/../lib/file", "/absolute",
					    "/upward/file"};
	for (size_t i = 0; i < ARRAY_LEN(found); i++)
		assert_int_equal(errno_of(*state, found[i], true), 0);
	assert_int_equal(errno_of(*state, "/outside", true), ENOENT);
	assert_int_equal(errno_of(*state, "/../../proc/self/exe", true), ENOENT);
	assert_int_equal(errno_of(*state, "/lib/file/more", true), ENOTDIR);
	assert_int_equal(errno_of(*state, "/loop", true), ELOOP);
	assert_int_equal(errno_of(*state, "/upward/file", false), ELOOP);
}

static void a_process_that_has_gone_gives_no_rights(void **state)
{
	(void)state;
	SCOPED(file_view_deinit) struct file_view view;
	assert_false(file_view_of_process(&view, INT32_MAX));
	assert_false(file_view_knows_user(&view));
	assert_int_equal(view.has_user, geteuid() == 0);
	int fd;
	assert_fails(file_view_open(&view, "/proc/self/exe", &fd), "/proc/self/exe");
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(paths_stay_below_the_root),
					   cmocka_unit_test(a_process_that_has_gone_gives_no_rights)};
	return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
