<?php
// Seeded additions, subtractions, differences and phrases, many of them across a change of the clocks.
mt_srand(7);
$rounds = (int) ($argv[1] ?? 60);
function pick(array $all) { return $all[mt_rand(0, count($all) - 1)]; }
$zones = ['UTC', 'Europe/Paris', 'America/New_York', 'Australia/Lord_Howe', '+05:30', 'EDT'];
$centres = [1616893200, 1635642000, 1615705200, 1636264800, 1617462000, 1633188600, 1612051200, 1583020800];
$phrases = [
    '+%d days', '-%d months', '+%d hours', '%d weekdays', '-%d weekdays', '%d mondays ago', 'last day of +%d month',
    'first day of -%d month noon', 'sunday this week', 'monday next week', 'last friday of +%d months', 'second tuesday of',
    'next saturday', 'last sun', 'thursday', 'tomorrow 02:30', '01:30', '02:30', '-%d minutes', 'this week', 'yesterday',
];
for ($round = 0; $round < $rounds; $round++) {
    $zone = new DateTimeZone(pick($zones));
    $centre = pick($centres);
    $near = fn () => (new DateTimeImmutable('@' . ($centre + 1800 * mt_rand(-60, 60) * pick([1, 1, 1, 47]) * pick([0, 1, 1, 1]) + 1800 * mt_rand(-3, 3))));
    $from = $near()->setTimezone($zone);
    $to = $near()->setTimezone(mt_rand(0, 4) ? $zone : new DateTimeZone(pick($zones)));
    $span = pick(['P1D', 'PT1H', 'P1M', 'P1DT1H', 'PT24H', 'P1Y2M3DT4H5M6S', 'P2W']);
    $phrase = sprintf(pick($phrases), mt_rand(0, 11));
    $at = $from->format('D c e');
    echo "$at diff ", $to->format('c e'), $from->diff($to)->format(" %R %y %m %d %h %i %a\n");
    echo "$at add $span ", $from->add(new DateInterval($span))->format('c'), "\n";
    echo "$at sub $span ", $from->sub(new DateInterval($span))->format('c'), "\n";
    echo "$at modify $phrase ", $from->modify($phrase)->format('c'), "\n";
}
