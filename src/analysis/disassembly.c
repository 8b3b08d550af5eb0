#include "analysis/disassembly.h"

#if CAIRN_CAPSTONE

#include <capstone.h>

#include "base/strbuf.h"

static const struct machine {
	uint16_t elf;
	cs_arch arch;
	cs_mode mode;
} machines[] = {
	{EM_X86_64, CS_ARCH_X86, CS_MODE_64},
	{EM_386, CS_ARCH_X86, CS_MODE_32},
	{EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM},
};

static struct error *open_capstone(const struct image *image, csh *handle)
{
	for (const struct machine *machine = machines; machine < machines + ARRAY_LEN(machines); machine++) {
		if (machine->elf != image->machine)
			continue;
		cs_err failure = cs_open(machine->arch, machine->mode, handle);
		if (failure)
			return error_new("starting Capstone: %s", cs_strerror(failure));
		if (machine->arch == CS_ARCH_X86)
			cs_option(*handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
		cs_option(*handle, CS_OPT_SKIPDATA, CS_OPT_ON);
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
	TRY(open_capstone(image, &handle));
	struct str bytes = image_bytes_at(image, start, end - start);
	const uint8_t *code = (const uint8_t *)bytes.ptr;
	cs_insn *decoded = cs_malloc(handle);
	if (!decoded)
		alloc_failed();
	SCOPED(strbuf_deinit) struct strbuf text = {0};
	for (uint64_t next = start; bytes.len && cs_disasm_iter(handle, &code, &bytes.len, &next, decoded);
	     text.len = 0) {
		strbuf_printf(&text, "%-7s %s", decoded->mnemonic, decoded->op_str);
		vec_push(instructions, (struct instruction){decoded->address, next, branch_target(decoded),
							    arena_copy(texts, str_trim(strbuf_str(&text)))});
	}
	cs_free(decoded, 1);
	cs_close(&handle);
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
