#include "formats/ctf/decode/salvage.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/input.h"
#include "formats/ctf/decode/decoder.h"

/* Every packet of a stream starts with the same bytes: CTF's magic number, then as a rule the trace's UUID.
 */
#define PACKET_MARK_BYTES 8

static void find_packet_ends(struct str stream, u64_vec *ends)
{
	struct str mark = str_head(stream, PACKET_MARK_BYTES);
	for (const char *next = stream.ptr;
	     next < str_end(stream) && (next = str_find(str_between(next + 1, str_end(stream)), mark));)
		vec_push(ends, (uint64_t)(next - stream.ptr));
}

/* Makes the file, which holds a start of `bytes`, hold all of them and no more. */
static bool fit_copy(FILE *copy, struct str bytes)
{
	struct str rest = str_skip(bytes, fseeko(copy, 0, SEEK_END) == 0 ? (size_t)ftello(copy) : 0);
	return fwrite(rest.ptr, 1, rest.len, copy) == rest.len && fflush(copy) == 0 &&
	       ftruncate(fileno(copy), (off_t)bytes.len) == 0;
}

static bool opens_with(const char *folder, FILE *copy, struct str bytes)
{
	return fit_copy(copy, bytes) && decoder_can_open(folder);
}

/* Copies the packets before the first that the library refuses, which is usually the last. */
static struct error *copy_sound_packets(const char *folder, const char *original, const char *path)
{
	AUTO(input_destroy) struct input *input = NULL;
	TRY(input_open(original, &input));
	struct str bytes;
	TRY(input_peek_all(input, &bytes));
	AUTO_VEC u64_vec ends = {0};
	find_packet_ends(bytes, &ends);
	FILE *copy = fopen(path, "wxe");
	if (!copy)
		return error_errno("%s", path);
	size_t sound = ends.len;
	if (sound && !opens_with(folder, copy, str_head(bytes, ends.data[sound - 1])))
		sound = PARTITION_POINT(i, sound - 1,
					opens_with(folder, copy, str_head(bytes, ends.data[i])));
	bool is_written = (!sound || fit_copy(copy, str_head(bytes, ends.data[sound - 1]))) && !ferror(copy);
	fclose(copy);
	if (sound && is_written)
		return NULL;
	unlink(path);
	return is_written ? error_new("%s: its first packet is damaged or cut short", original)
			  : error_new("%s: cannot write a copy of its sound packets in %s", original, folder);
}

/* Tries the stream alone with the metadata, and leaves what opens under a name that the library ignores. */
static struct error *set_aside(struct salvage *salvage, const char *original, const char *name)
{
	AUTO(free) char *tried = xasprintf("%s/%s", salvage->folder, name);
	AUTO(free) char *aside = xasprintf("%s/.%s", salvage->folder, name);
	if (symlink(original, tried) < 0)
		return error_errno("%s", tried);
	if (!decoder_can_open(salvage->folder)) {
		unlink(tried);
		TRY(copy_sound_packets(salvage->folder, original, tried));
		strset_add(&salvage->shortened, str_from(name));
	}
	return rename(tried, aside) < 0 ? error_errno("%s", aside) : NULL;
}

static void gather_streams(struct salvage *salvage, const char *folder, const struct ctf_listener *listener)
{
	SCOPED(strset_deinit) struct strset kept = {0};
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, NULL, alphasort);
	for (int i = 0; i < count; i++) {
		AUTO(free) struct dirent *entry = entries[i];
		AUTO(free) char *original = xasprintf("%s/%s", folder, entry->d_name);
		struct stat status;
		if (entry->d_name[0] == '.' || strcmp(entry->d_name, "metadata") == 0 ||
		    stat(original, &status) < 0 || !S_ISREG(status.st_mode))
			continue;
		struct error *err = set_aside(salvage, original, entry->d_name);
		if (err)
			listener->failure(listener->context, err, INT64_MIN);
		else
			strset_add(&kept, str_from(entry->d_name));
	}
	free(entries);
	vec_foreach (name, &kept.items) {
		AUTO(free) char *aside = xasprintf("%s/.%s", salvage->folder, name->ptr);
		AUTO(free) char *path = xasprintf("%s/%s", salvage->folder, name->ptr);
		rename(aside, path);
	}
}

bool salvage_init(struct salvage *salvage, const char *folder, const struct ctf_listener *listener)
{
	*salvage = (struct salvage){0};
	AUTO(free) char *absolute = realpath(folder, NULL);
	AUTO(free) char *temporary = xasprintf("%s/cairn-ctf-XXXXXX", secure_getenv("TMPDIR") ?: P_tmpdir);
	if (!absolute || decoder_can_open(folder) || !mkdtemp(temporary))
		return false;
	salvage->folder = TAKE(temporary);
	AUTO(free) char *metadata = xasprintf("%s/metadata", absolute);
	AUTO(free) char *link = xasprintf("%s/metadata", salvage->folder);
	if (symlink(metadata, link) < 0 || !decoder_can_open(salvage->folder)) {
		salvage_deinit(salvage);
		return false;
	}
	gather_streams(salvage, absolute, listener);
	return true;
}

void salvage_deinit(struct salvage *salvage)
{
	DIR *listing = salvage->folder ? opendir(salvage->folder) : NULL;
	if (listing) {
		for (const struct dirent *entry; (entry = readdir(listing));)
			unlinkat(dirfd(listing), entry->d_name, 0);
		closedir(listing);
		rmdir(salvage->folder);
	}
	free(salvage->folder);
	strset_deinit(&salvage->shortened);
	*salvage = (struct salvage){0};
}
