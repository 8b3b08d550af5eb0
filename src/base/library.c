#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

#if CAIRN_PORTABLE

struct error *library_load(const char *soname, const struct library_function *functions, size_t count,
			   void *pointers)
{
	for (size_t i = 0; i < count; i++) {
		if (!functions[i].linked)
			return error_new("the portable build of Cairn cannot load %s; use the package",
					 soname);
		memcpy((char *)pointers + functions[i].offset, &functions[i].linked,
		       sizeof functions[i].linked);
	}
	return NULL;
}

#else

struct error *library_load(const char *soname, const struct library_function *functions, size_t count,
			   void *pointers)
{
	void *library = dlopen(soname, RTLD_LAZY);
	for (size_t i = 0; library && i < count; i++) {
		void *address = dlsym(library, functions[i].name);
		if (!address)
			return error_new("%s", dlerror());
		memcpy((char *)pointers + functions[i].offset, &address, sizeof address);
	}
	return library ? NULL : error_new("%s", dlerror());
}

#endif
