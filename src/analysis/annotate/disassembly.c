#include "analysis/annotate/disassembly.h"

#if CAIRN_CAPSTONE

#include <capstone.h>

#include "base/library.h"
#include "base/strbuf.h"

#define CAPSTONE_FUNCTIONS(X) X(open) X(close) X(option) X(strerror) X(malloc) X(free) X(disasm_iter)

struct capstone {
#define DECLARE_FUNCTION(name) __typeof__(cs_##name) *(name);
	CAPSTONE_FUNCTIONS(DECLARE_FUNCTION)
};

static struct error *load_capstone(struct capstone *cs)
{
#define FUNCTION_ROW(name) LINKED_FUNCTION(cs_##name, struct capstone, name),
	static const struct library_function functions[] = {CAPSTONE_FUNCTIONS(FUNCTION_ROW)};
	AUTO(free) char *soname = xasprintf("libcapstone.so.%d", CS_API_MAJOR);
	return error_wrap(library_load(soname, functions, ARRAY_LEN(functions), cs),
			  "disassembling needs Capstone (on Debian, libcapstone%d)", CS_API_MAJOR);
}

static const struct machine {
	uint16_t elf;
	cs_arch arch;
	cs_mode mode;
} machines[] = {
	{EM_X86_64, CS_ARCH_X86, CS_MODE_64},
	{EM_386, CS_ARCH_X86, CS_MODE_32},
	{EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM},
};

static struct error *open_capstone(const struct capstone *cs, const struct image *image, csh *handle)
{
	for (const struct machine *machine = machines; machine < machines + ARRAY_LEN(machines); machine++) {
		if (machine->elf != image->machine)
			continue;
		cs_err failure = cs->open(machine->arch, machine->mode, handle);
		if (failure)
			return error_new("starting Capstone: %s", cs->strerror(failure));
		if (machine->arch == CS_ARCH_X86)
			cs->option(*handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
		cs->option(*handle, CS_OPT_SKIPDATA, CS_OPT_ON);
		return NULL;
	}
	return error_new("%s is for a CPU that Cairn cannot disassemble", image->name);
}

/* Only a direct branch has a bare address as its one operand. */
static uint64_t branch_target(const cs_insn *decoded)
{
	struct str operand = str_from(decoded->op_str);
	str_strip_prefix(&operand, STR("#"));
	uint64_t target;
	return str_starts_with(operand, STR("0x")) && str_to_hex(operand, &target) ? target : 0;
}

struct error *disassemble(struct image *image, uint64_t start, uint64_t end, struct arena *texts,
			  instruction_vec *instructions)
{
	csh handle = 0;
	struct capstone cs;
	TRY(load_capstone(&cs));
	TRY(open_capstone(&cs, image, &handle));
	struct str bytes = image_bytes_at(image, start, end - start);
	const uint8_t *code = (const uint8_t *)bytes.ptr;
	cs_insn *decoded = cs.malloc(handle);
	if (!decoded)
		alloc_failed();
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	for (uint64_t next = start; bytes.len && cs.disasm_iter(handle, &code, &bytes.len, &next, decoded);
	     text.len = 0) {
		strbuf_printf(&text, "%-7s %s", decoded->mnemonic, decoded->op_str);
		vec_push(instructions, (struct instruction){decoded->address, next, branch_target(decoded),
							    arena_copy(texts, str_trim(strbuf_str(&text)))});
	}
	cs.free(decoded, 1);
	cs.close(&handle);
	return NULL;
}

#else

struct error *disassemble(struct image *image, uint64_t start, uint64_t end, struct arena *texts,
			  instruction_vec *instructions)
{
	(void)image, (void)start, (void)end, (void)texts, (void)instructions;
	return error_new("this build of Cairn cannot disassemble; build it with -DCAIRN_CAPSTONE=ON");
}

#endif
