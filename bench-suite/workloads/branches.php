<?php

// Meant to hurt: a loop body with hundreds of paths, chosen at random.

function simulateDays(int $days): array
{
    $seed = 88172645;
    $gold = $health = $streak = $distance = 0;
    for ($day = 0; $day < $days; $day++) {
        $seed ^= ($seed << 13) & 0xFFFFFFFF;
        $seed ^= $seed >> 17;
        $seed ^= ($seed << 5) & 0xFFFFFFFF;

        if ($seed & 1) {
            $gold += 3;
        } else {
            $health--;
        }
        if ($seed & 2 && $seed & 4) {
            $streak++;
        } elseif ($seed & 8) {
            $streak = 0;
        }
        switch (($seed >> 4) % 5) {
            case 0:
                $distance += 2;
                break;
            case 1:
                $gold -= $streak;
                break;
            case 2:
                $health += 2;
                // Resting also covers a little ground.
            case 3:
                $distance++;
                break;
            default:
                $gold--;
        }
        if (($seed >> 10) % 100 < 40 || $streak > 2) {
            $health += $seed & 0x100000 ? 1 : -1;
        }
        if ($seed & 0x200000) {
            $distance += $gold & 1;
        }
    }
    return [$gold, $health, $distance];
}

$scale = (float) ($argv[1] ?? 1);
echo implode(' ', simulateDays((int) (4000000 * $scale))), "\n";
