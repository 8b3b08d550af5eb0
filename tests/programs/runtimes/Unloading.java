import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;

/**
 * Loads a class under one name after another, and has each compiled, run and unloaded. So each is likely to get
 * the addresses of the one before. See tests/e2e/plugins.py for its input.
 */
public class Unloading extends ClassLoader {
    static Runnable plugin;
    static double seconds;
    static volatile long sink;

    public static class Plugin0 implements Runnable {
        public void run() {
            spin();
        }
    }

    public static void spin() {
        if (seconds == 0)
            return;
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

    static void load(int number) throws Exception {
        plugin = (Runnable) new Unloading().definePlugin(number).getConstructor().newInstance();
        seconds = 0;
        for (int i = 0; i < (number > 3 ? 1000 : 0); i++) // the first three stay interpreted
            plugin.run();
        seconds = 0.02;
    }

    static void drop() {
        var loaded = new WeakReference<>(plugin.getClass());
        for (plugin = null; loaded.get() != null;)
            System.gc();
    }

    public static void main(String[] arguments) throws Exception {
        ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int order; (order = System.in.read()) >= 0; System.out.println()) {
            if (order == 'r')
                plugin.run();
            else if (order == 'd')
                drop();
            else
                load(order - '0');
        }
    }
}
