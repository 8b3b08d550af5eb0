/* Sets of CPUs, each in ascending order without repeats. */
#pragma once

#include "base/strbuf.h"

/* Takes a list such as "0-3,8". */
bool cpus_parse(struct str list, id_vec *cpus);
/* Appends them as such a list. */
void cpus_format(const id_vec *cpus, struct strbuf *list);
bool cpus_contain(const id_vec *cpus, uint32_t cpu);
/* As cpus_contain(), for a choice in which empty stands for all. */
bool cpus_allow(const id_vec *choice, uint32_t cpu);
void cpus_online(id_vec *cpus);
