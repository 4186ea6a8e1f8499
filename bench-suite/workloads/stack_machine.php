<?php

// Meant to hurt: a bytecode interpreter, whose one loop takes a different path each time round.

enum Op
{
    case Push;
    case Load;
    case Store;
    case Add;
    case Multiply;
    case Modulo;
    case Less;
    case Jump;
    case JumpIfZero;
    case Halt;
}

function assemble(string $source): array
{
    $mnemonics = [
        'push' => Op::Push, 'load' => Op::Load, 'store' => Op::Store, 'add' => Op::Add, 'mul' => Op::Multiply,
        'mod' => Op::Modulo, 'less' => Op::Less, 'jump' => Op::Jump, 'jz' => Op::JumpIfZero, 'halt' => Op::Halt,
    ];
    $program = $labels = [];
    foreach (explode(',', $source) as $statement) {
        $words = explode(' ', trim($statement));
        if (str_ends_with($words[0], ':')) {
            $labels[rtrim(array_shift($words), ':')] = count($program);
        }
        $program[] = [$mnemonics[$words[0]], $words[1] ?? '0'];
    }
    return array_map(fn (array $line) => [$line[0], $labels[$line[1]] ?? (int) $line[1]], $program);
}

function execute(array $program, array $memory): int
{
    $stack = [];
    $top = $counter = 0;
    while (true) {
        [$op, $operand] = $program[$counter++];
        switch ($op) {
            case Op::Push:
                $stack[$top++] = $operand;
                break;
            case Op::Load:
                $stack[$top++] = $memory[$operand];
                break;
            case Op::Store:
                $memory[$operand] = $stack[--$top];
                break;
            case Op::Jump:
                $counter = $operand;
                break;
            case Op::JumpIfZero:
                if ($stack[--$top] === 0) {
                    $counter = $operand;
                }
                break;
            case Op::Halt:
                return $stack[$top - 1];
            default:
                $right = $stack[--$top];
                $left = $stack[$top - 1];
                $stack[$top - 1] = match ($op) {
                    Op::Add => $left + $right,
                    Op::Multiply => $left * $right,
                    Op::Modulo => $left % $right,
                    Op::Less => (int) ($left < $right),
                };
        }
    }
}

// Counts the primes below cell 0 by trial division: cell 1 is the candidate, 2 the divisor and 3 the count.
$countPrimes = assemble('
    candidate: load 1, load 0, less, jz done, push 2, store 2,
    divisor: load 1, load 2, load 2, mul, less, jz divide,
    load 3, push 1, add, store 3, jump next,
    divide: load 1, load 2, mod, jz next, load 2, push 1, add, store 2, jump divisor,
    next: load 1, push 1, add, store 1, jump candidate,
    done: load 3, halt');

$scale = (float) ($argv[1] ?? 1);
echo execute($countPrimes, [(int) (26000 * $scale), 2, 0, 0]), " primes\n";
