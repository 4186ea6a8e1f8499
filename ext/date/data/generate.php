<?php
// Writes the two lists beside it. Run it on PHP itself; what it reports comes from the IANA time zone database.

$lines = ['# An abbreviation, its offset, whether it is summer time, and the regions that have used it so. The usual meaning is first.'];
$previous = null;
foreach (timezone_abbreviations_list() as $name => $uses) {
    foreach ($uses as $use) {
        $meaning = sprintf('%s %d %s', strtoupper($name), $use['offset'], $use['dst'] ? 'summer' : 'winter');
        if ($meaning !== $previous) {
            $lines[] = $previous = $meaning;
        }
        $lines[array_key_last($lines)] .= rtrim(" $use[timezone_id]");
    }
}
file_put_contents(__DIR__ . '/abbreviations.txt', implode("\n", $lines) . "\n");

$lines = ['# A region, its country, its distances from the South Pole and from 180° W in 100,000ths of a degree, and a remark.'];
foreach (timezone_identifiers_list(DateTimeZone::ALL_WITH_BC) as $name) {
    $place = timezone_open($name)->getLocation();
    if ($place && $place['country_code'] !== '??') {
        $position = [round(($place['latitude'] + 90) * 1e5), round(($place['longitude'] + 180) * 1e5)];
        $lines[] = rtrim(implode(' ', [$name, $place['country_code'], ...$position, $place['comments']]));
    }
}
file_put_contents(__DIR__ . '/locations.txt', implode("\n", $lines) . "\n");
