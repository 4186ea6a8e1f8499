<?php
require __DIR__ . '/../strings/methods.inc';

function show(string $function, mixed ...$arguments): void
{
    echo $function, ' ', outcome(fn() => detailed($function(...$arguments))), "\n";
}

date_default_timezone_set('America/New_York');
show('date_default_timezone_get');
each_call('checkdate', [2, 29, 1900], [2, 29, 2000], [1, 1, 0]);
each_call('gmmktime mktime', [2, 30, 0, 3, 14, 2021], [0, 0, 0, 14, -3, 69]);
each_call('getdate localtime', 1636263000, -1);
each_call('idate', ...array_map(fn($letter) => [$letter, 1636263000], str_split('BdhHiILmNsStUwWyYzZox')));
each_call('strftime gmstrftime', ['%a %A %b %B %C %d %D %e %F %g %G %H %I %j %m %M %p %r %R %S %T %u %U %V %w %W %y %Y %z %Z %%', 1636263000], ['%-d|%_m|%^a|%#Z|%10Y|%0e|%5b|%Oy|%q|%', 0]);
show('date_parse_from_format', 'j.n.y H\h+', '31.4.21 07h and more');
show('date_create', 'nonsense 99');
show('date_get_last_errors');
$paris = timezone_open('Europe/Paris');
show('date_create_immutable', '2021-03-28 02:30', $paris);
show('date_create_from_format', '!Y z', '2020 365');
show('date_create_immutable_from_format', 'U.v', '86400.5', $paris);

$date = date_create('2021-01-31 12:00:00.25');
$month = date_interval_create_from_date_string('1 month + 36 hours');
show('date_add', $date, $month);
show('date_sub', $date, new DateInterval('P1WT5M'));
show('date_modify', $date, 'last friday of next month noon');
show('date_modify', $date, 'nonsense');
show('date_date_set', $date, 2021, 10, 38);
show('date_time_set', $date, 1, 30);
show('date_offset_get', $date);
show('date_timestamp_get', $date);
show('date_timezone_set', $date, $paris);
show('date_timezone_get', $date);
show('date_isodate_set', $date, 2020, 53, 7);
show('date_format', $date, 'o-\WW-N');
show('date_timestamp_set', $date, 1e9);
show('date_interval_format', date_diff($date, date_create('2000-02-29')), '%R %y %M %d %H %I %s %a');
show('timezone_name_get', $paris);
show('timezone_offset_get', $paris, $date);
show('timezone_transitions_get', $paris, 1600000000, 1620000000);
each_method($paris, 'getOffset', $date);
each_method(DateTimeZone::class, 'listIdentifiers', DateTimeZone::ARCTIC | DateTimeZone::UTC);

foreach ([DateTime::class, DateTimeImmutable::class] as $class) {
    each_method($class, 'createFromTimestamp', -1.25);
    each_method($class, 'createFromInterface ' . ($class === DateTime::class ? 'createFromImmutable' : 'createFromMutable'), $date);
    each_method($class, '__set_state', ['date' => '2001-02-03 04:05:06.7', 'timezone_type' => 2, 'timezone' => 'CEST']);
    $moment = new $class('2001-02-03 04:05:06.7 +05:45');
    each_method($moment, 'getMicrosecond getOffset getTimestamp getTimezone');
    each_method($moment, 'setDate setTime setISODate', 2004, 2, 30);
    each_method($moment, 'setTimestamp setMicrosecond', 99);
}
each_method(DateTime::class, 'createFromImmutable', new DateTimeImmutable('@5'));
each_method(DateTimeZone::class, '__set_state', ['timezone_type' => 1, 'timezone' => '-03:30']);
each_method(DateInterval::class, '__set_state', ['y' => 1, 'd' => 2, 'f' => 0.5]);
$periods = [DatePeriod::createFromISO8601String('R2/2012-07-01T00:00:00Z/P7D'), new DatePeriod($date, new DateInterval('P1M'), new DateTime('2001-12-01'))];
foreach ([...$periods, DatePeriod::__set_state($periods[1]->__serialize())] as $period) {
    each_method($period, 'getStartDate getEndDate getDateInterval getRecurrences');
    echo shown(detailed(iterator_to_array($period))), "\n";
}

foreach ([['Y-m', '20-1'], ['A g', 'PM 1'], ['H A', '13 PM'], ['dS Y', '1 2020']] as $arguments) {
    show('date_parse_from_format', ...$arguments);
}
foreach (['last day of next month', 'last day of next month monday'] as $phrase) {
    show('date_add', new DateTime('2020-01-15'), DateInterval::createFromDateString($phrase));
}
$blank = new ReflectionClass(DatePeriod::class)->newInstanceWithoutConstructor();
echo shown([$blank->start, $blank->recurrences, $blank->include_end_date]), "\n";
echo outcome(fn() => new DatePeriod(new ReflectionClass(DateTime::class)->newInstanceWithoutConstructor(), $month, 1)), "\n";
