<?php
// Libraries copy an interval by walking its properties.
class Span extends DateInterval
{
    public $label = 'a';
    private $hidden = 'b';
}

$date = new DateTime('@0');
foreach ([new DateInterval('P1DT2H'), new Span('P3M'), DateInterval::createFromDateString('1 day'), $date, new DateTimeZone('UTC')] as $object) {
    echo $object::class, ':';
    foreach ($object as $name => $value) {
        echo " $name=", var_export($value, true);
    }
    echo "\n", json_encode(get_object_vars($object)), "\n", json_encode(array_keys(get_mangled_object_vars($object))), "\n";
}
