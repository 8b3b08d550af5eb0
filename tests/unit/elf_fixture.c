#include "elf_fixture.h"

#include <elf.h>

#define ADD_VALUE(out, type, ...) \
	strbuf_add(out, (struct str){(const char *)&(type){__VA_ARGS__}, sizeof(type)})
#define SECTION_NAMES STR("\0.text\0.eh_frame\0.shstrtab\0")

static void add_common_entry(struct strbuf *out, bool is_signal_frame)
{
	struct str head = is_signal_frame ? BYTES(1, 'z', 'R', 'S', 0) : BYTES(1, 'z', 'R', 0);
	/* Code factor, data factor -8, return address column, how addresses are encoded; the first row. */
	struct str tail = BYTES(1, 0x78, 16, 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_CFA_def_cfa, 7, 8,
				DW_CFA_offset | 16, 1);
	ADD_VALUE(out, uint32_t, sizeof(uint32_t) + head.len + tail.len);
	ADD_VALUE(out, uint32_t, 0);
	strbuf_add(out, head);
	strbuf_add(out, tail);
}

static void add_rules(struct strbuf *out, const struct fixture_function *function)
{
	size_t common = out->len;
	add_common_entry(out, function->is_signal_frame);
	ADD_VALUE(out, uint32_t, 3 * sizeof(uint32_t) + 1 + function->rules.len);
	ADD_VALUE(out, uint32_t, out->len - common);
	ADD_VALUE(out, uint32_t, function->start - (out->len + FIXTURE_CODE - FIXTURE_CODE_OFFSET));
	ADD_VALUE(out, uint32_t, function->size);
	strbuf_add_char(out, 0);
	strbuf_add(out, function->rules);
}

static void add_section(struct strbuf *out, uint32_t name, uint32_t type, uint64_t flags, size_t start,
			size_t end)
{
	ADD_VALUE(out, Elf64_Shdr, .sh_name = name, .sh_type = type, .sh_flags = flags, .sh_offset = start,
		  .sh_addr = flags ? start + FIXTURE_CODE - FIXTURE_CODE_OFFSET : 0, .sh_size = end - start);
}

static void set_headers(struct strbuf *out, uint64_t entry, size_t sections)
{
	struct {
		Elf64_Ehdr file;
		Elf64_Phdr code;
	} headers = {
		{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
		 .e_type = ET_DYN,
		 .e_machine = EM_X86_64,
		 .e_version = EV_CURRENT,
		 .e_entry = entry,
		 .e_phoff = sizeof(Elf64_Ehdr),
		 .e_shoff = sections,
		 .e_ehsize = sizeof(Elf64_Ehdr),
		 .e_phentsize = sizeof(Elf64_Phdr),
		 .e_phnum = 1,
		 .e_shentsize = sizeof(Elf64_Shdr),
		 .e_shnum = 4,
		 .e_shstrndx = 3},
		{.p_type = PT_LOAD,
		 .p_flags = PF_R | PF_X,
		 .p_offset = FIXTURE_CODE_OFFSET,
		 .p_vaddr = FIXTURE_CODE,
		 .p_filesz = FIXTURE_CODE_SIZE,
		 .p_memsz = FIXTURE_CODE_SIZE,
		 .p_align = 0x1000},
	};
	memcpy(out->data, &headers, sizeof headers);
}

void fixture_add_file(struct strbuf *out, struct fixture fixture)
{
	size_t rules = FIXTURE_CODE_OFFSET + FIXTURE_CODE_SIZE;
	vec_resize(out, rules, 0x90);
	for (size_t i = 0; i < fixture.count; i++) {
		const struct fixture_function *function = &fixture.functions[i];
		if (function->code.len)
			memcpy(out->data + function->start - FIXTURE_CODE + FIXTURE_CODE_OFFSET,
			       function->code.ptr, function->code.len);
		if (function->size)
			add_rules(out, function);
	}
	ADD_VALUE(out, uint32_t, 0);
	size_t names = out->len;
	strbuf_add(out, SECTION_NAMES);
	vec_resize(out, (out->len + 7) / 8 * 8, 0);

	size_t sections = out->len;
	add_section(out, 0, SHT_NULL, 0, 0, 0);
	add_section(out, 1, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, FIXTURE_CODE_OFFSET, rules);
	add_section(out, 7, SHT_PROGBITS, SHF_ALLOC, rules, names);
	add_section(out, 17, SHT_STRTAB, 0, names, names + SECTION_NAMES.len);
	set_headers(out, fixture.entry, sections);
}

char *fixture_write(struct fixture fixture)
{
	SCOPED(strbuf_deinit) struct strbuf file = {0};
	fixture_add_file(&file, fixture);
	char *path = xstrdup("/tmp/cairn-fixture-XXXXXX");
	AUTO(close) int fd = mkstemp(path);
	if (fd < 0 || write(fd, file.data, file.len) != (ssize_t)file.len)
		abort();
	return path;
}
