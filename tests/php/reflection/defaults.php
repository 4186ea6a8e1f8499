<?php
function defaults($a = PHP_INT_MAX, $b = Attribute::TARGET_ALL, $c = [1, 'k' => 2], $d = new stdClass, $e = E_ALL | 1) {}

$parameters = (new ReflectionFunction('defaults'))->getParameters();
foreach ([...$parameters, new ReflectionParameter('sort', 1), new ReflectionParameter('explode', 'limit')] as $parameter) {
    echo $parameter, ' ', json_encode($parameter->getDefaultValueConstantName()), "\n";
}
