--TEST--
By default no hook is installed, and tracing names the setting that it needs
--FILE--
<?php
foreach ([fn () => ZvalScope\trace_copies(fn () => print 'ran'), ZvalScope\start_copy_trace(...)] as $trace) {
    try {
        $trace();
    } catch (ZvalScope\Exception $error) {
        echo $error->getMessage(), "\n";
    }
}
var_dump(ini_set('zvalscope.trace_copies', '1'));
ob_start();
(new ReflectionExtension('zvalscope'))->info();
var_dump(str_contains(ob_get_clean(), 'opcodes'));
--EXPECT--
tracing copies needs zvalscope.trace_copies=1, set in php.ini or with -d before PHP starts
tracing copies needs zvalscope.trace_copies=1, set in php.ini or with -d before PHP starts
bool(false)
bool(false)
