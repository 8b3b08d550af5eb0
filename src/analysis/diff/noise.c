#include "analysis/diff/noise.h"

#include <math.h>

/* The chance that an unchanged whole is said to have changed, either way. A row with the share s has this
 * times s^SHARE_POWER. Self costs add up to the whole, so a power of 1 would do for them; totals overlap. */
#define FALSE_ALARMS 0.006
#define SHARE_POWER 1.5
#define INTERVAL_MISSES 0.05
/* With one run a side, only the counts of samples tell of the variance. They do so well, but not exactly. */
enum { SAMPLING_FREEDOM = 200 };

/* The chance that Student's t exceeds tan(angle) * sqrt(freedom) in magnitude. For a whole number of degrees
 * of freedom, integration by parts leaves a finite series. */
static double student_tails(double angle, size_t freedom)
{
	bool is_odd = freedom % 2;
	double cosine = cos(angle), term = is_odd ? cosine : 1, sum = 0;
	for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	return 1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

static double critical_value(double tails, size_t freedom)
{
	double low = 0, high = M_PI_2;
	for (int i = 0; i < 50; i++) {
		double middle = (low + high) / 2;
		if (student_tails(middle, freedom) > tails)
			low = middle;
		else
			high = middle;
	}
	return tan(low) * sqrt((double)freedom);
}

static size_t freedom_of(size_t runs, size_t means)
{
	return runs > means ? runs - means : SAMPLING_FREEDOM;
}

void noise_test_init(struct noise_test *test, struct runs before, struct runs after, bool normalize)
{
	*test = (struct noise_test){.sides = {before, after}, .normalize = normalize};
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		struct runs runs = test->sides[side];
		for (size_t i = 0; i < runs.count; i++)
			test->wholes[side] += runs.samplings[i].whole.cost;
		test->wholes[side] /= (double)runs.count;
		test->interval_factors[side] = critical_value(INTERVAL_MISSES, freedom_of(runs.count, 1));
	}
	for (int level = 0; level < NOISE_LEVELS; level++)
		test->critical_values[level] =
			critical_value(FALSE_ALARMS * exp2(-level * SHARE_POWER),
				       freedom_of(before.count + after.count, SIDE_COUNT));
}

/* One run's figure, or the mean of a side's. */
struct estimate {
	double value;
	double variance; /* that sampling gives to one run */
	double step;
	double scatter; /* the sum of the runs' squared distances from the mean */
};

static struct estimate estimate_run(const struct sampling *run, struct measure measure, bool normalize)
{
	if (!normalize) {
		double fixed = run->all_squares > 0 ? run->evenness * measure.squares / run->all_squares : 0;
		return (struct estimate){measure.cost, measure.squares * fmax(1 - fixed, 0), run->step, 0};
	}
	double whole = run->whole.cost;
	if (whole == 0)
		return (struct estimate){0};
	double share = measure.cost / whole, others = fmax(run->whole.squares - measure.squares, 0);
	double variance = (1 - share) * (1 - share) * measure.squares + share * share * others;
	return (struct estimate){share, variance / (whole * whole), run->step / fabs(whole), 0};
}

static struct estimate estimate_side(struct runs runs, const struct measure *measures, bool normalize)
{
	struct estimate side = {0};
	double count = (double)runs.count;
	for (size_t i = 0; i < runs.count; i++) {
		struct estimate run = estimate_run(&runs.samplings[i], measures[i], normalize);
		side.value += run.value;
		side.variance += run.variance / count;
		side.step += run.step / count;
	}
	side.value /= count;
	for (size_t i = 0; i < runs.count; i++)
		side.scatter +=
			pow(estimate_run(&runs.samplings[i], measures[i], normalize).value - side.value, 2);
	return side;
}

/* A count can be one off, however evenly it was taken. */
static double with_rounding(double variance, const struct estimate *side)
{
	return variance + side->step * side->step / 2;
}

/* Of the difference between the means. */
static double variance_of_change(const struct estimate *before, const struct estimate *after,
				 const struct runs *sides)
{
	double runs_before = (double)sides[BEFORE].count, runs_after = (double)sides[AFTER].count;
	double sampled = with_rounding(before->variance, before) / runs_before +
			 with_rounding(after->variance, after) / runs_after;
	/* Sparse samples may miss a row and so claim no variance. The other side knows what to expect. */
	if (before->step > 0 && after->step > 0)
		sampled = fmax(sampled, before->variance * after->step / before->step / runs_after +
						after->variance * before->step / after->step / runs_before);
	double freedom = runs_before + runs_after - SIDE_COUNT;
	double between_runs = freedom > 0 ? (before->scatter + after->scatter) / freedom : 0;
	return fmax(sampled, between_runs * (1 / runs_before + 1 / runs_after));
}

static int level_of(const struct noise_test *test, const double *means)
{
	double wholes = test->normalize ? SIDE_COUNT : fabs(test->wholes[BEFORE]) + fabs(test->wholes[AFTER]);
	double halvings = log2(wholes / (fabs(means[BEFORE]) + fabs(means[AFTER])));
	return (int)fmin(fmax(round(halvings), 0), NOISE_LEVELS - 1);
}

struct verdict noise_judge(const struct noise_test *test, const struct measure *measures)
{
	struct verdict verdict = {0};
	struct estimate sides[SIDE_COUNT];
	for (enum side side = BEFORE; side < SIDE_COUNT; measures += test->sides[side++].count) {
		double runs = (double)test->sides[side].count;
		sides[side] = estimate_side(test->sides[side], measures, test->normalize);
		double variance = fmax(with_rounding(sides[side].variance, &sides[side]),
				       runs > 1 ? sides[side].scatter / (runs - 1) : 0);
		verdict.means[side] = sides[side].value;
		verdict.intervals[side] = test->interval_factors[side] * sqrt(variance / runs);
	}
	verdict.margin = test->critical_values[level_of(test, verdict.means)] *
			 sqrt(variance_of_change(&sides[BEFORE], &sides[AFTER], test->sides));
	double change = verdict.means[AFTER] - verdict.means[BEFORE];
	verdict.is_noise = change != 0 && fabs(change) <= verdict.margin;
	return verdict;
}
