// Eight of the workloads in C, with the same algorithms and 64-bit elements. The argument is a workload's path.
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long escape_time(double cr, double ci, long limit) {
    double zr = 0, zi = 0;
    for (long i = 0; i < limit; i++) {
        double zr2 = zr * zr, zi2 = zi * zi;
        if (zr2 + zi2 > 4.0) return i;
        zi = 2.0 * zr * zi + ci;
        zr = zr2 - zi2 + cr;
    }
    return limit;
}

static void mandelbrot(void) {
    long inside = 0, iterations = 0;
    for (long y = 0; y < 1400; y++) {
        for (long x = 0; x < 1000; x++) {
            long time = escape_time(3.0 * x / 1000 - 2.1, 2.4 * y / 1400 - 1.2, 250);
            iterations += time;
            inside += time == 250;
        }
    }
    printf("%ld points inside, %ld iterations\n", inside, iterations);
}

static void collatz(void) {
    long best = 0, best_start = 0;
    for (long start = 1; start <= 400000; start++) {
        long length = 1;
        for (long n = start; n != 1; length++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        if (length > best) best = length, best_start = start;
    }
    printf("%ld starts a chain of %ld\n", best_start, best);
}

static void sieve(void) {
    static long is_prime[120000], primes[120000];
    long found = 0, largest = 0;
    for (long round = 0; round < 200; round++) {
        long limit = 100000 + round * 100, count = 0;
        for (long i = 0; i <= limit; i++) is_prime[i] = true;
        for (long i = 2; i * i <= limit; i++) {
            if (!is_prime[i]) continue;
            for (long multiple = i * i; multiple <= limit; multiple += i) is_prime[multiple] = false;
        }
        for (long i = 2; i <= limit; i++) {
            if (is_prime[i]) primes[count++] = i;
        }
        found += count;
        largest = primes[count - 1];
    }
    printf("%ld primes, the largest %ld\n", found, largest);
}

static void matrices(void) {
    enum { SIZE = 80 };
    static double step[SIZE][SIZE], state[SIZE][SIZE], product[SIZE][SIZE];
    for (long i = 0; i < SIZE; i++) {
        double sum = 0;
        for (long j = 0; j < SIZE; j++) sum += step[i][j] = 1.0 / (1 + (i * 7 + j * j) % 31);
        for (long j = 0; j < SIZE; j++) state[i][j] = step[i][j] /= sum;
    }
    for (long round = 0; round < 160; round++) {
        for (long i = 0; i < SIZE; i++) {
            for (long j = 0; j < SIZE; j++) {
                double sum = 0;
                for (long k = 0; k < SIZE; k++) sum += state[i][k] * step[k][j];
                product[i][j] = sum;
            }
        }
        memcpy(state, product, sizeof state);
    }
    printf("%.12f %.12f\n", state[0][0], state[79][40]);
}

static void life(void) {
    enum { WIDTH = 96, HEIGHT = 64 };
    static long grid[HEIGHT][WIDTH], next[HEIGHT][WIDTH];
    long seed = 42, alive = 0;
    for (long cell = 0; cell < WIDTH * HEIGHT; cell++) {
        seed = seed * 48271 % 2147483647;
        grid[cell / WIDTH][cell % WIDTH] = seed % 3 == 0;
    }
    for (long generation = 0; generation < 700; generation++) {
        for (long y = 0; y < HEIGHT; y++) {
            for (long x = 0; x < WIDTH; x++) {
                long neighbours = -grid[y][x];
                for (long dy = -1; dy <= 1; dy++) {
                    for (long dx = -1; dx <= 1; dx++) neighbours += grid[(y + dy + HEIGHT) % HEIGHT][(x + dx + WIDTH) % WIDTH];
                }
                next[y][x] = neighbours == 3 || (neighbours == 2 && grid[y][x]);
            }
        }
        memcpy(grid, next, sizeof grid);
    }
    for (long cell = 0; cell < WIDTH * HEIGHT; cell++) alive += grid[cell / WIDTH][cell % WIDTH];
    printf("%ld cells alive\n", alive);
}

struct board {
    long size, columns[9], rising[18], falling[18];
};

static long count_solutions(struct board *board, long row) {
    if (row == board->size) return 1;
    long solutions = 0;
    for (long column = 0; column < board->size; column++) {
        long up = row + column, down = row - column + board->size;
        if (board->columns[column] || board->rising[up] || board->falling[down]) continue;
        board->columns[column] = board->rising[up] = board->falling[down] = true;
        solutions += count_solutions(board, row + 1);
        board->columns[column] = board->rising[up] = board->falling[down] = false;
    }
    return solutions;
}

static void queens(void) {
    long total = 0;
    for (long round = 0; round < 550; round++) total += count_solutions(&(struct board){.size = 8 + round % 2}, 0);
    printf("%ld solutions\n", total);
}

static long fibonacci(long n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static long ackermann(long m, long n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }

static long takeuchi(long x, long y, long z) {
    return y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

static void recursion(void) {
    // Or the compiler would call it once, outside the loop.
    volatile long first = 18;
    long total = 0;
    for (long round = 0; round < 200; round++) {
        total += fibonacci(23 + round % 2) + ackermann(3, 5 + round % 2) + takeuchi(first, 12, 6);
    }
    printf("%ld\n", total);
}

static void strand(char *bases, long seed, long length) {
    for (long i = 0; i < length; i++) {
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF;
        bases[i] = "ACGT"[(seed >> 16) & 3];
    }
}

static long min(long a, long b) { return a < b ? a : b; }

static void edit_distance(void) {
    enum { ROWS = 150, COLUMNS = 160 };
    char from[ROWS], to[COLUMNS];
    long total = 0, previous[COLUMNS + 1], current[COLUMNS + 1];
    for (long pair = 0; pair < 500; pair++) {
        strand(from, pair, ROWS);
        strand(to, pair + 9999, COLUMNS);
        for (long j = 0; j <= COLUMNS; j++) previous[j] = j;
        for (long i = 1; i <= ROWS; i++) {
            current[0] = i;
            for (long j = 1; j <= COLUMNS; j++) {
                current[j] = min(min(previous[j], current[j - 1]) + 1, previous[j - 1] + (from[i - 1] != to[j - 1]));
            }
            memcpy(previous, current, sizeof previous);
        }
        total += previous[COLUMNS];
    }
    printf("total distance %ld\n", total);
}

int main(int argc, char **argv) {
    static const struct {
        const char *file;
        void (*run)(void);
    } ports[] = {
        {"mandelbrot.php", mandelbrot}, {"collatz.php", collatz},     {"sieve.php", sieve},
        {"matrices.php", matrices},     {"life.php", life},           {"queens.php", queens},
        {"recursion.php", recursion},   {"edit_distance.php", edit_distance},
    };
    // Any other name does nothing, which is how the harness times start-up.
    for (size_t i = 0; argc == 2 && i < sizeof ports / sizeof *ports; i++) {
        if (!strcmp(basename(argv[1]), ports[i].file)) ports[i].run();
    }
}
