// Counts primes by trial division, as primes.py and Primes.java do.
function isPrime(number) {
  for (let divisor = 2; divisor < number; divisor++) {
    if (number % divisor === 0) return false;
  }
  return true;
}

function countPrimes(limit) {
  let count = 0;
  for (let number = 2; number < limit; number++) {
    if (isPrime(number)) count++;
  }
  return count;
}

console.log(countPrimes(60000));
