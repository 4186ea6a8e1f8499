<?php
class Account
{
    public $id;
    private int $balance { set => max(0, $value); }
}

// The stranger has no slot where an account keeps its balance.
$balance = new ReflectionProperty('Account', 'balance');
foreach (['getValue', 'getRawValue', 'isInitialized', 'setValue', 'setRawValue'] as $method) {
    $stranger = new stdClass;
    try {
        $balance->$method($stranger, ...str_starts_with($method, 'set') ? [-5] : []);
        echo "$method: ", json_encode($stranger), "\n";
    } catch (Throwable $thrown) {
        echo "$method: ", $thrown->getMessage(), "\n";
    }
}
