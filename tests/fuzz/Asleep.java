import java.io.IOException;
import java.util.List;

/** Waits with interpreted, compiled and inlined frames on its stack. See tests/tools/memory_image.c. */
public class Asleep {
    static void inner(int round) {
        try {
            if (round == 0) {
                System.out.println();
                System.in.read();
            }
        } catch (IOException error) {
            System.exit(1);
        }
    }

    public static void main(String[] arguments) {
        for (int round = 200_000; round >= 0; round--)
            List.of(round).forEach(Asleep::inner);
    }
}
