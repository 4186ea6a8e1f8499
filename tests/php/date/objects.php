<?php
$date = new DateTimeImmutable('2024-02-29 13:14:15.016', new DateTimeZone('America/St_Johns'));
echo $date->format('d D j l N S w z W F m M n t L o X x Y y a A B g G h H i s u v e I O P p T Z c r U \Y'), "\n";
echo gmdate('e T p', 0), ' ', mktime(25, 61, 0, 14, 0, 99), ' ', date('c', 1 << 40), "\n";
var_dump($date, unserialize(serialize($date)) == $date, $date < $date->modify('+1 usec'));

$interval = new DateInterval('P1Y2W3DT4H');
$interval->d += 1;
$interval->f = 0.5;
echo json_encode([$interval, DateInterval::createFromDateString('2 days')]), $interval->format(' %Y %d %F %a %R %%'), "\n";

foreach (new DatePeriod($date, new DateInterval('P1Y'), 2, DatePeriod::EXCLUDE_START_DATE) as $index => $each) {
    echo $index, $each->format(' c'), "\n";
}
echo json_encode((new DateTimeZone('Europe/London'))->getTransitions(1600000000, 1620000000)), "\n";

class Careless extends DateTime { function __construct() {} }
$mistakes = [
    fn () => new DateTime('the day after'), fn () => new DateTimeZone('Mars/Olympus'), fn () => new DateInterval('P1H'),
    fn () => (new Careless)->format('c'), fn () => $date->modify('?'), fn () => $date->setMicrosecond(-1),
    fn () => $date->sub(DateInterval::createFromDateString('3 weekdays')), fn () => new DatePeriod($date, $interval, 0),
];
foreach ($mistakes as $mistake) {
    try { $mistake(); } catch (Throwable $error) { echo $error::class, ': ', $error->getMessage(), "\n"; }
}
