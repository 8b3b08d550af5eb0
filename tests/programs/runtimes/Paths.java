import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;

/**
 * Spends equal CPU time at the end of several kinds of call path, and prints each as Java's stack trace has it.
 * Usage: Paths SECONDS_EACH LIBRARY. See tests/e2e/tracebacks.py for the output.
 */
public class Paths {
    static double seconds;
    static volatile long sink;

    static native void callBack();

    /** Java has no such clock for a virtual thread. */
    static native double threadSeconds();

    static String describe(StackTraceElement[] trace) {
        List<String> path = new ArrayList<>();
        for (int i = trace.length - 1; i > 0; i--)
            path.add("[\"" + trace[i].getClassName() + "." + trace[i].getMethodName() + "\", "
                    + trace[i].getLineNumber() + "]");
        return "[" + System.currentTimeMillis() / 1e3 + ", " + path + "]";
    }

    static long mix(long value) {
        for (int i = 0; i < 200; i++) value = value * 31 + (value >>> 7) + i; // the hot line
        return value;
    }

    static void spin() {
        if (seconds > 0)
            System.out.println(describe(new Throwable().getStackTrace()));
        long value = sink;
        for (double end = threadSeconds() + seconds; threadSeconds() < end;)
            for (int round = 0; round < 200; round++)
                value = mix(value);
        sink = value;
    }

    static void down(int depth) {
        if (depth == 0)
            spin();
        else
            down(depth - 1);
    }

    static void fromNative() {
        spin();
    }

    static void byHandle() {
        spin();
    }

    static class Parser {
        Parser() {
            spin();
        }
    }

    static void takePaths() throws Throwable {
        down(3);
        down(200);
        new Parser();
        List.of(1).forEach(number -> spin());
        callBack();
        MethodHandles.lookup().findStatic(Paths.class, "byHandle", MethodType.methodType(void.class)).invokeExact();
    }

    /** The yield puts the thread's frames into the heap, and only the inner ones come back. */
    static void onVirtualThread() {
        down(1);
        Thread.yield();
        down(2);
    }

    public static void main(String[] arguments) throws Throwable {
        System.load(arguments[1]);
        describe(Thread.currentThread().getStackTrace()); // or the first path would pay for setting that up
        for (int i = 0; i < 300; i++) // to have the paths compiled
            takePaths();
        seconds = Double.parseDouble(arguments[0]);
        takePaths();
        Thread thread = new Thread(() -> down(1));
        thread.start();
        thread.join();
        if (Runtime.version().feature() >= 21) {
            Runnable task = Paths::onVirtualThread;
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
        }
        System.out.println(describe(new StackTraceElement[0]));
        System.in.read();
    }
}
