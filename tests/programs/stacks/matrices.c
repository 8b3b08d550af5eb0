/* Multiplies matrices with the BLAS for a second. */
#include <cblas.h>
#include <stdlib.h>

#include "spin.h"

enum { SIZE = 600 };

FRAME void multiply(const double *factor, double *product)
{
	cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIZE, SIZE, SIZE, 1, factor, SIZE, factor,
		    SIZE, 0, product, SIZE);
	AFTER_CALL();
}

int main(void)
{
	static double factor[SIZE * SIZE], product[SIZE * SIZE];
	for (int i = 0; i < SIZE * SIZE; i++)
		factor[i] = i % 7;
	FOR_SECONDS(1, 1) multiply(factor, product);
	return 0;
}
