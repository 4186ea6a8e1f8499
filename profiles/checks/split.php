<?php
// Divides its time about 60/30/10 between two functions that the JIT inlines and a built-in, and prints the
// nanoseconds that hrtime() gave each.

function mix(int $state, int $steps): int
{
    for ($i = 0; $i < $steps; $i++) {
        $state = ($state * 31 + $i) % 1000003;
    }
    return $state;
}

function drift(float $position, int $steps): float
{
    for ($i = 0; $i < $steps; $i++) {
        $position = $position * 0.999 + 0.5;
    }
    return $position;
}

function rounds(int $count, int $mixes, int $drifts, string $text): array
{
    $state = $inMix = $inDrift = $inMd5 = 0;
    $position = 0.0;
    for ($round = 0; $round < $count; $round++) {
        $start = hrtime(true);
        $state = mix($state, $mixes);
        $mixed = hrtime(true);
        $position = drift($position, $drifts);
        $drifted = hrtime(true);
        $digest = md5($text);
        $inMd5 += hrtime(true) - $drifted;
        $inDrift += $drifted - $mixed;
        $inMix += $mixed - $start;
    }
    return [$inMix, $inDrift, $inMd5, $state, $position, $digest];
}

const ROUND_NANOSECONDS = 170_000;
$sizes = [100, 100, 100];
$spent = [0, 0, 0];
// Each batch is sized from the last, so the split holds whatever the tier and the machine.
for ($batch = 0; $batch < 40; $batch++) {
    $times = rounds(300, $sizes[0], $sizes[1], str_repeat('x', $sizes[2]));
    foreach ([0.6, 0.3, 0.1] as $part => $share) {
        $spent[$part] += $times[$part];
        $sizes[$part] = 1 + (int) ($sizes[$part] * min(4, 300 * ROUND_NANOSECONDS * $share / $times[$part]));
    }
}
echo json_encode(array_combine(['mix', 'drift', 'md5'], $spent)), "\n";
