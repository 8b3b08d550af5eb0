/** Java calls the virtual machine to load a class, which calls Java back to initialize it. */
public class Callback {
    static volatile long sink;

    static void hot() {
        for (int i = 0; i < 100000; i++) sink += i;
    }

    static class Loaded {
        static {
            // Long enough for some samples to be written out before the map of names is.
            for (long end = System.nanoTime() + 1_300_000_000L; System.nanoTime() < end; ) hot();
        }
    }

    public static void main(String[] arguments) throws Exception {
        Class.forName("Callback$Loaded");
    }
}
