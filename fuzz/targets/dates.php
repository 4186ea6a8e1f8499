<?php
// The input is a date, or a format and a date on a line each.
return function (string $input) {
    [$format, $text] = str_contains($input, "\n") ? explode("\n", $input, 2) : ['Y-m-d H:i:s.u e', $input];
    $base = new DateTimeImmutable('2024-03-31 01:30 Europe/London');
    $uses = [
        fn() => [strtotime($text, 1700000000), date_parse($text)],
        fn() => $base->diff(new DateTime($text))->format($format),
        fn() => $base->modify($text)->format($format),
        fn() => date_parse_from_format($format, $text),
        fn() => DateTime::createFromFormat($format, $text)->format('c U o-W z'),
        fn() => $base->add(new DateInterval($text))->format('c'),
        fn() => $base->sub(DateInterval::createFromDateString($text))->format('c'),
        fn() => $base->setTimezone(new DateTimeZone($text))->format('c T'),
        fn() => DatePeriod::createFromISO8601String($text)->getIterator()->current(),
    ];
    foreach ($uses as $use) {
        try {
            $use();
        } catch (Throwable) {
        }
    }
};
