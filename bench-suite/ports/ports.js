// Eight of the workloads in JavaScript, with the same algorithms and plain arrays. The argument is a workload's path.
'use strict';

function escapeTime(cr, ci, limit) {
    for (let i = 0, zr = 0, zi = 0; i < limit; i++) {
        const zr2 = zr * zr, zi2 = zi * zi;
        if (zr2 + zi2 > 4) return i;
        zi = 2 * zr * zi + ci;
        zr = zr2 - zi2 + cr;
    }
    return limit;
}

function mandelbrot() {
    let inside = 0, iterations = 0;
    for (let y = 0; y < 1400; y++) {
        for (let x = 0; x < 1000; x++) {
            const time = escapeTime(3 * x / 1000 - 2.1, 2.4 * y / 1400 - 1.2, 250);
            iterations += time;
            if (time === 250) inside++;
        }
    }
    return `${inside} points inside, ${iterations} iterations`;
}

function chainLength(n) {
    let length = 1;
    for (; n !== 1; length++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
    return length;
}

function collatz() {
    let best = 0, bestStart = 0;
    for (let start = 1; start <= 400000; start++) {
        const length = chainLength(start);
        if (length > best) [best, bestStart] = [length, start];
    }
    return `${bestStart} starts a chain of ${best}`;
}

function primesUpTo(limit) {
    const isPrime = Array(limit + 1).fill(true), primes = [];
    for (let i = 2; i * i <= limit; i++) {
        if (!isPrime[i]) continue;
        for (let multiple = i * i; multiple <= limit; multiple += i) isPrime[multiple] = false;
    }
    for (let i = 2; i <= limit; i++) {
        if (isPrime[i]) primes.push(i);
    }
    return primes;
}

function sieve() {
    let found = 0, primes;
    for (let round = 0; round < 200; round++) found += (primes = primesUpTo(100000 + round * 100)).length;
    return `${found} primes, the largest ${primes.at(-1)}`;
}

const table = (length, element) => Array.from({ length }, (_, index) => element(index));
const sum = terms => terms.reduce((total, term) => total + term);

function multiply(a, b) {
    const product = [];
    for (let i = 0; i < a.length; i++) {
        product.push([]);
        for (let j = 0; j < a.length; j++) {
            let total = 0;
            for (let k = 0; k < a.length; k++) total += a[i][k] * b[k][j];
            product[i].push(total);
        }
    }
    return product;
}

function matrices() {
    const weights = table(80, i => table(80, j => 1 / (1 + (i * 7 + j * j) % 31)));
    const step = weights.map(row => table(80, j => row[j] / sum(row)));
    let state = step;
    for (let round = 0; round < 160; round++) state = multiply(state, step);
    return `${state[0][0].toFixed(12)} ${state[79][40].toFixed(12)}`;
}

function nextGeneration(grid, width, height) {
    const next = [];
    for (let y = 0; y < height; y++) {
        const row = [];
        for (let x = 0; x < width; x++) {
            let neighbours = 0 - grid[y][x];
            for (let dy = -1; dy <= 1; dy++) {
                for (let dx = -1; dx <= 1; dx++) neighbours += grid[(y + dy + height) % height][(x + dx + width) % width];
            }
            row.push(neighbours === 3 || (neighbours === 2 && grid[y][x]) ? 1 : 0);
        }
        next.push(row);
    }
    return next;
}

function life() {
    let seed = 42, grid = table(64, () => table(96, () => (seed = seed * 48271 % 2147483647) % 3 === 0 ? 1 : 0));
    for (let generation = 0; generation < 700; generation++) grid = nextGeneration(grid, 96, 64);
    return `${sum(grid.map(sum))} cells alive`;
}

class QueensSolver {
    constructor(size) {
        this.size = size;
        [this.columns, this.rising, this.falling] = [size, 2 * size, 2 * size].map(length => Array(length).fill(false));
    }

    countSolutions(row) {
        if (row === this.size) return 1;
        let solutions = 0;
        for (let column = 0; column < this.size; column++) {
            const up = row + column, down = row - column + this.size;
            if (this.columns[column] || this.rising[up] || this.falling[down]) continue;
            this.columns[column] = this.rising[up] = this.falling[down] = true;
            solutions += this.countSolutions(row + 1);
            this.columns[column] = this.rising[up] = this.falling[down] = false;
        }
        return solutions;
    }
}

const queens = () => `${sum(table(550, round => new QueensSolver(8 + round % 2).countSolutions(0)))} solutions`;

const fibonacci = n => n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
const ackermann = (m, n) => m === 0 ? n + 1 : ackermann(m - 1, n === 0 ? 1 : ackermann(m, n - 1));
const takeuchi = (x, y, z) => y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
const recursion = () => sum(table(200, round => fibonacci(23 + round % 2) + ackermann(3, 5 + round % 2) + takeuchi(18, 12, 6)));

function distance(from, to) {
    let previous = table(to.length + 1, j => j);
    for (let i = 1; i <= from.length; i++) {
        const current = [i];
        for (let j = 1; j <= to.length; j++) {
            current[j] = Math.min(previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1));
        }
        previous = current;
    }
    return previous[to.length];
}

const strand = (seed, length) => table(length, () => 'ACGT'[(seed = Math.imul(seed, 1103515245) + 12345 & 0x7FFFFFFF) >> 16 & 3]).join('');
const editDistance = () => `total distance ${sum(table(500, pair => distance(strand(pair, 150), strand(pair + 9999, 160))))}`;

const ports = { mandelbrot, collatz, sieve, matrices, life, queens, recursion, edit_distance: editDistance };
// Any other name does nothing, which is how the harness times start-up.
const port = ports[require('path').basename(process.argv[2], '.php')];
if (port) console.log(String(port()));
