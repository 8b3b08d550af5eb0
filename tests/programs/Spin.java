/** Spins in generated code. */
public class Spin {
	static long sum;

	static void hotLoop() {
		for (int i = 0; i < 100000; i++)
			sum = sum * 31 + i;
	}

	public static void main(String[] arguments) {
		for (long start = System.nanoTime(); System.nanoTime() - start < 600_000_000L;)
			hotLoop();
	}
}
