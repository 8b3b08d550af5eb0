#include "binary/dwarf/walk.h"

/* Each list of children ends with a zero byte, and the parent's next sibling follows it. Going on from there
 * reads every entry once, where dwarf_siblingof() on the parent would read all its descendants again. */
static bool leave_lists(struct walk *walk, unsigned char *end)
{
	Dwarf_CU *unit = walk->die.cu;
	while (end && --walk->depth) {
		if (!dwarf_die_addr_die(dwarf_cu_getdwarf(unit), ++end, &walk->die) || walk->die.cu != unit)
			return false;
		if (*end)
			return true;
	}
	return false;
}

bool walk_next(struct walk *walk, bool descend)
{
	Dwarf_Die next;
	int status = descend ? dwarf_child(&walk->die, &next) : 1;
	if (status == 0) {
		walk->depth++;
	} else if (status > 0 && walk->depth) {
		status = dwarf_siblingof(&walk->die, &next);
		if (status > 0)
			return leave_lists(walk, next.addr);
	}
	walk->failed = status < 0;
	if (status == 0)
		walk->die = next;
	return status == 0;
}
