<?php
$configuration = opcache_get_configuration();
var_dump(extension_loaded('Zend OPcache'), array_keys($configuration), $configuration['version']['opcache_product_name']);
foreach ($configuration['directives'] as $name => $value) {
    $varies = in_array(substr($name, 8), ['enable_cli', 'file_update_protection', 'jit', 'jit_buffer_size']);
    echo $name, ' ', $varies ? gettype($value) : var_export($value, true), "\n";
}
var_dump(ini_set('opcache.memory_consumption', '64'), ini_set('opcache.revalidate_freq', '9'));
var_dump(ini_set('opcache.enable', '0'), ini_set('opcache.enable', '1'), opcache_reset());
