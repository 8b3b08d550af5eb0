/** Counts primes by trial division, as primes.py and primes.js do. */
public class Primes {
    static boolean isPrime(int number) {
        for (int divisor = 2; divisor < number; divisor++) {
            if (number % divisor == 0) return false;
        }
        return true;
    }

    static int countPrimes(int limit) {
        int count = 0;
        for (int number = 2; number < limit; number++) {
            if (isPrime(number)) count++;
        }
        return count;
    }

    public static void main(String[] arguments) {
        System.out.println(countPrimes(60000));
    }
}
