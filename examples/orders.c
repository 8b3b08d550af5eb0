/* orders COUNT: bills that many orders. It looks for each customer by a linear search, or with -DINDEXED
 * goes straight to the right one. */
#include <stdlib.h>

#define NAMED __attribute__((noipa))

enum { CUSTOMERS = 20000, ITEMS = 1000 };

struct customer {
	long id;
	unsigned long balance;
};

static struct customer customers[CUSTOMERS];

static inline struct customer *find_customer(long id)
{
#ifdef INDEXED
	return &customers[id];
#else
	struct customer *customer = customers;
	while (customer->id != id)
		customer++;
	return customer;
#endif
}

NAMED unsigned long price(long order)
{
	unsigned long sum = order;
	for (int item = 0; item < ITEMS; item++)
		sum = sum * sum + item;
	return sum % 100;
}

NAMED void bill(long order)
{
	find_customer(order * 7919 % CUSTOMERS)->balance += price(order);
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? atol(argv[1]) : 60000;
	for (long id = 0; id < CUSTOMERS; id++)
		customers[id].id = id;
	for (long order = 0; order < count; order++)
		bill(order);
	return 0;
}
