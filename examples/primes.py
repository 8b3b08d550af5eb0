"""Counts primes by trial division, as primes.js and Primes.java do."""


def is_prime(number):
    for divisor in range(2, number):
        if number % divisor == 0:
            return False
    return True


def count_primes(limit):
    return sum(map(is_prime, range(2, limit)))


print(count_primes(12000))
