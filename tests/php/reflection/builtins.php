<?php
require __DIR__ . '/../strings/report.inc';

$parameters = [
    ['bcround', 'mode'], ['date_sunset', 'returnFormat'], ['hash_equals', 'known_string'],
    [['ArrayObject', '__construct'], 'iteratorClass'], [['FilesystemIterator', '__construct'], 'flags'],
    [['SplFileObject', 'fgetcsv'], 'escape'], [['SplTempFileObject', '__construct'], 'maxMemory'],
    [['Random\Randomizer', 'getFloat'], 'boundary'], [['SplFileObject', 'fseek'], 'whence'],
];
foreach ($parameters as [$function, $name]) {
    $parameter = new ReflectionParameter($function, $name);
    echo $parameter, ' ', shown($parameter->isDefaultValueAvailable()), ' ', outcome($parameter->getDefaultValue(...)), ' ';
    echo outcome($parameter->isDefaultValueConstant(...)), "\n";
}
new ReflectionExtension('reflection')->info();
new ReflectionExtension('json')->info();
ini_set('bcmath.scale', 2);
echo strstr(strstr(new ReflectionExtension('bcmath'), "\n"), '- Functions', true), "\n";
echo new ReflectionFunction('highlight_string')->getExtensionName(), "\n";

echo outcome(fn() => new ReflectionZendExtension('none')), "\n";
$empty = new ReflectionClass('ReflectionZendExtension')->newInstanceWithoutConstructor();
foreach (['__toString', 'getName', 'getVersion', 'getAuthor', 'getURL', 'getCopyright'] as $method) {
    echo outcome($empty->$method(...)), "\n";
}
echo outcome(fn() => new SplFileInfo('name')->_bad_state_ex()), "\n";

class Secretive extends ArrayObject
{
    private $name = 'property';
}
echo new Secretive(['name' => 'element'], ArrayObject::ARRAY_AS_PROPS)->name, "\n";
try {
    new AppendIterator('surplus');
} catch (ArgumentCountError $error) {
    echo shown($error->getTrace()[0]['args']), "\n";
}
