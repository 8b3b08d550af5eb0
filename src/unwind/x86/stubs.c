#include "unwind/x86/stubs.h"

#define RETPOLINE_STORE STR("\x4c\x89\x1c\x24") /* mov %r11,(%rsp), over what a call has just pushed */

/* Whether `bytes` start `back` bytes before the address. */
static bool is_at(struct code_context code, int back, struct str bytes)
{
	if (back > (int)code.before.len || (int)bytes.len - back > (int)code.after.len)
		return false;
	for (int i = 0; i < (int)bytes.len; i++)
		if (bytes.ptr[i] != '?' && bytes.ptr[i] != code.after.ptr[i - back])
			return false;
	return true;
}

struct rule x86_stub_rule(const struct stub *stubs, size_t count, struct code_context code)
{
	for (const struct stub *stub = stubs; stub < stubs + count; stub++)
		for (int back = stub->first; back <= stub->last; back++)
			if (is_at(code, back, stub->bytes))
				return stub->rule;
	return (struct rule){.kind = RULE_NONE};
}

/* The second form is that of 32-bit libraries, which find their GOT by %ebx. */
static bool is_push_from_got(struct code_context code, int back)
{
	return is_at(code, back, STR("\xff\x35")) || is_at(code, back, STR("\xff\xb3"));
}

/* A lazy entry pushes its number and jumps to the first entry, which pushes another word. */
int x86_pushed_in_plt(struct code_context code)
{
	if (is_push_from_got(code, 6))
		return 2;
	if (is_at(code, 0, RETPOLINE_STORE) || is_at(code, 4, RETPOLINE_STORE))
		return 1;
	bool at_indirect_jump = is_at(code, 0, STR("\xff\x25")) || is_at(code, 0, STR("\xff\xa3"));
	return is_push_from_got(code, 0) || (!at_indirect_jump && is_at(code, 5, STR("\x68")));
}
