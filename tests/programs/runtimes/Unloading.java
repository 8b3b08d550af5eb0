import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;

/**
 * Loads a class under one name after another, and has each compiled, run and unloaded. So each is likely to get
 * the addresses of the one before. Usage: Unloading SECONDS_EACH.
 */
public class Unloading extends ClassLoader {
    public static double seconds;
    static volatile long sink;

    public static class Plugin0 implements Runnable {
        public void run() {
            spin();
        }
    }

    public static void spin() {
        if (seconds == 0)
            return;
        Paths.print(new Throwable().getStackTrace());
        var clock = ManagementFactory.getThreadMXBean();
        for (double end = clock.getCurrentThreadCpuTime() + seconds * 1e9; clock.getCurrentThreadCpuTime() < end;)
            for (int round = 0; round < 200; round++)
                sink = Paths.mix(sink);
    }

    Class<?> definePlugin(int number) throws IOException {
        byte[] original = getSystemResourceAsStream("Unloading$Plugin0.class").readAllBytes();
        byte[] renamed = new String(original, StandardCharsets.ISO_8859_1).replace("Plugin0", "Plugin" + number)
                .getBytes(StandardCharsets.ISO_8859_1);
        return defineClass(null, renamed, 0, renamed.length);
    }

    static WeakReference<Class<?>> runPlugin(int number, double each) throws Exception {
        Runnable plugin = (Runnable) new Unloading().definePlugin(number).getConstructor().newInstance();
        seconds = 0;
        for (int i = 0; i < number % 2 * 1000; i++) // every other one stays interpreted
            plugin.run();
        seconds = each;
        plugin.run();
        return new WeakReference<>(plugin.getClass());
    }

    public static void main(String[] arguments) throws Exception {
        ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int number = 1; number <= 8; number++)
            for (var plugin = runPlugin(number, Double.parseDouble(arguments[0])); plugin.get() != null;)
                System.gc();
        Paths.print(new StackTraceElement[0]);
        System.in.read();
    }
}
