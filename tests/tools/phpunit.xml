<?xml version="1.0" encoding="UTF-8"?>
<phpunit bootstrap="src/Basket.php" cacheResult="false" verbose="true">
    <testsuites>
        <testsuite name="basket">
            <directory>tests</directory>
        </testsuite>
    </testsuites>
    <php>
        <ini name="error_reporting" value="22527"/>
        <const name="CURRENCY" value="EUR"/>
        <env name="SHOP" value="corner"/>
    </php>
</phpunit>
