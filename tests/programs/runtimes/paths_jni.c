/* The native half of Paths.java. */
#include <jni.h>
#include <time.h>

static __attribute__((noipa)) void call_java(JNIEnv *env, jclass class)
{
	(*env)->CallStaticVoidMethod(env, class, (*env)->GetStaticMethodID(env, class, "fromNative", "()V"));
}

JNIEXPORT jdouble JNICALL Java_Paths_threadSeconds(JNIEnv *env, jclass class)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

JNIEXPORT void JNICALL Java_Paths_callBack(JNIEnv *env, jclass class)
{
	call_java(env, class);
}
