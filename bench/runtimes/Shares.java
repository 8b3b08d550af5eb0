import java.util.HashSet;

/** Spends its time in three methods as 1 : 2 : 5, twenty calls deep. */
public class Shares {
    static int count(int words) {
        var seen = new HashSet<Integer>();
        for (int number = 0; number < words; number++)
            seen.add(number * 7919 % 100);
        return seen.size();
    }

    static int light() {
        return count(10000);
    }

    static int medium() {
        return count(20000);
    }

    static int heavy() {
        return count(50000);
    }

    static int down(int depth) {
        return depth > 0 ? down(depth - 1) : light() + medium() + heavy();
    }

    public static void main(String[] arguments) {
        long start = System.nanoTime();
        for (int round = 0; round < 3000; round++)
            down(20);
        System.out.println("seconds " + (System.nanoTime() - start) / 1e9);
    }
}
