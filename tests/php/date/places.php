<?php
require __DIR__ . '/../strings/report.inc';

foreach (['UTC', 'Asia/Kathmandu', 'America/Anchorage'] as $zone) {
    date_default_timezone_set($zone);
    sample('date_sun_info', fn() => [mt_rand(-10 ** 9, 2 * 10 ** 9), mt_rand(-900, 900) / 10, mt_rand(-1800, 1800) / 10]);
    sample('date_sunrise date_sunset', fn() => [mt_rand(0, 2 * 10 ** 9), pick(0, 1, 1, 3), pick(null, 64.5, -80.0), pick(null, -150.0), pick(null, 96.0), pick(null, 5.5, -30.0)]);
}
each_call('date_sun_info', [0, NAN, 0], [0, 0, INF]);
echo round(date_sunset(86400, SUNFUNCS_RET_DOUBLE), 8), "\n";

foreach (['Europe/Oslo', 'america/sao_paulo', 'UTC', 'US/Eastern', 'CEST', '+01:00'] as $name) {
    echo shown(timezone_location_get(timezone_open($name))), shown(new DateTimeZone($name)->getLocation()), "\n";
}
each_call('timezone_identifiers_list', [DateTimeZone::PER_COUNTRY, 'NZ'], [DateTimeZone::PER_COUNTRY, 'nz'], [DateTimeZone::PER_COUNTRY, 'N']);
echo md5(serialize(timezone_abbreviations_list())), shown(DateTimeZone::listAbbreviations()['hkst']), "\n";
each_call('timezone_name_from_abbr', 'gmt', 'uct', 'a', 'AEST', ['ist', 19800], ['ist', 5], ['', 3600, 0], ['none', 1, 1]);
echo preg_match('/^20\d\d\.[1-9]\d?$/', timezone_version_get()), "\n";

echo DATE_RFC7231, "\n", DateTimeImmutable::RFC7231, "\n";
$date = new DateTimeImmutable('2020-01-01');
$date->modify('+1 day');
$date->setISODate(2020, 1);
(void) $date->setTime(1, 2);
new DateTime()->modify('+1 day');
echo outcome(fn() => new DatePeriod()), "\n";
echo outcome(fn() => new DatePeriod($date, new DateInterval('P1D'), 2147483639, DatePeriod::INCLUDE_END_DATE)), "\n";
echo shown([property_exists('DatePeriod', 'start'), new ReflectionProperty('DatePeriod', 'end')->isVirtual()]), "\n";
