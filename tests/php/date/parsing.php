<?php
date_default_timezone_set('Europe/Paris');
$texts = [
    'now', '2021-03-04', '2021-03-04 05:06:07.25', '2021-03-04T05:06:07+02:00', '2021-03-04T05:06:07.123Z', '20210304',
    '20210304T050607', '3/4/21', '4.3.2021', '4 March 2021', 'March 4th, 2021 5pm', 'Mar 4 17:05', '4 III 2021', 'sept 2020',
    'Thu, 04 Mar 2021 05:06:07 GMT', '04/Mar/2021:05:06:07 -0700', '2021W091', '2021.063', '12:30 a.m.', 't1730', '1730 1999',
    '@86400.5', '@-1', 'back of 7pm', 'front of 10', '3 days ago', '+1 week 2 hours', 'eighth day', '2021-02-30',
    '-0044-03-15', '10:00 America/Port-au-Prince', '10:00 (CEST)', '10:00 GMT+1', '2021:03:04 05:06:07', '5 µsec',
    '', 'nonsense', '2021-13-01', '10:00 11:00', '2021-03-04 2021-03-05', '25:00', 'UTC CET EST', '!',
];
foreach ($texts as $text) {
    $time = strtotime($text, 1600000000);
    echo $text, ' => ', $time === false ? 'false' : date('D c', $time), "\n  ", json_encode(date_parse($text)), "\n";
}
$formats = [
    ['!d/m/Y', '04/03/2021'], ['Y-m-d H:i:s.v e', '2021-03-04 05:06:07.089 Asia/Tokyo'], ['U.u', '1600000000.5'],
    ['D, jS F y g:i A|', 'Thu, 4th March 21 5:06 PM'], ['Y z|', '2020 59'], ['!Y-m-d+', '2021-03-04 and more'],
    ['!Y#m#d * H\h', '2021.03.04 at 17h'], ['Y-m-d', '2021-03'], ['Y-m-d', '2021-03-04x'], ['!H', 'x'], ['!Y-m-d', '2021-02-31'],
];
foreach ($formats as [$format, $text]) {
    $date = DateTime::createFromFormat($format, $text);
    echo "$format: ", $date ? $date->format('Y-m-d H:i:s.u e') : 'false', ' ', json_encode(DateTime::getLastErrors()), "\n";
}
