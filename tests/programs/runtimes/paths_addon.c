/* The native half of paths.js. It declares what it needs of Node-API, whose headers Debian packages apart. */
#include <stddef.h>
#include <time.h>

typedef void *handle;
typedef handle callback(handle env, handle info);

int napi_get_cb_info(handle env, handle info, size_t *count, handle *arguments, handle *self, void **data);
int napi_call_function(handle env, handle self, handle function, size_t count, handle *arguments,
		       handle *result);
int napi_create_double(handle env, double value, handle *result);
int napi_create_function(handle env, const char *name, size_t length, callback *call, void *data,
			 handle *result);
int napi_set_named_property(handle env, handle object, const char *name, handle value);

static handle thread_seconds(handle env, handle info)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	handle result;
	napi_create_double(env, now.tv_sec + now.tv_nsec / 1e9, &result);
	return result;
}

static handle call_back(handle env, handle info)
{
	size_t count = 1;
	handle function, self, result = NULL;
	napi_get_cb_info(env, info, &count, &function, &self, NULL);
	napi_call_function(env, self, function, 0, NULL, &result);
	return result;
}

static void export(handle env, handle exports, const char *name, callback *call)
{
	handle function;
	napi_create_function(env, NULL, 0, call, NULL, &function);
	napi_set_named_property(env, exports, name, function);
}

handle napi_register_module_v1(handle env, handle exports)
{
	export(env, exports, "threadSeconds", thread_seconds);
	export(env, exports, "callBack", call_back);
	return exports;
}
