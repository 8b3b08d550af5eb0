// Threads that wait for known reasons. In each round the main thread holds one lock for HOLD_US while WAITERS
// threads queue for it. A pool of threads waits on a condition variable throughout, which is no contention.
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <unistd.h>
#include <vector>

#define NAMED extern "C" __attribute__((noipa))

enum { WAITERS = 4, ROUNDS = 3, HOLD_US = 80000 };

std::mutex cache_lock;
std::shared_mutex table_lock;
static std::atomic<int> arrived;
static volatile int sink;

NAMED void look_up()
{
	arrived++;
	std::lock_guard<std::mutex> guard(cache_lock);
	sink = 1;
}

NAMED void read_table()
{
	arrived++;
	std::shared_lock<std::shared_mutex> guard(table_lock);
	sink = 1;
}

NAMED void write_table()
{
	arrived++;
	std::lock_guard<std::shared_mutex> guard(table_lock);
	sink = 1;
}

static std::vector<std::thread> threads;

NAMED void let_them_queue(void (*first)(), void (*others)())
{
	arrived = 0;
	for (int i = 0; i < WAITERS; i++)
		threads.emplace_back(i ? others : first);
	while (arrived < WAITERS)
		usleep(1000);
	usleep(HOLD_US);
}

// Each ends in a tail call of the unlock, so its frame is gone by the time that it wakes anyone.
NAMED void refresh_cache()
{
	cache_lock.lock();
	let_them_queue(look_up, look_up);
	cache_lock.unlock();
}

NAMED void rebuild_table()
{
	table_lock.lock();
	let_them_queue(write_table, read_table);
	table_lock.unlock();
}

static std::mutex pool_lock;
static std::condition_variable has_work;
static bool is_closing;

NAMED void idle()
{
	std::unique_lock<std::mutex> guard(pool_lock);
	has_work.wait(guard, [] { return is_closing; });
	sink = 1;
}

NAMED void close_pool()
{
	pool_lock.lock();
	is_closing = true;
	pool_lock.unlock();
	has_work.notify_all();
	sink = 1;
}

int main()
{
	std::thread pool(idle);
	for (int round = 0; round < 2 * ROUNDS; round++) {
		if (round % 2)
			refresh_cache();
		else
			rebuild_table();
		for (auto &thread : threads)
			thread.join();
		threads.clear();
	}
	close_pool();
	pool.join();
}
