/* An extension that serves requests on several threads of one process, as FrankenPHP does. */

#include <php.h>
#include <SAPI.h>
#include <php_main.h>
#include <pthread.h>

typedef struct {
    const char *script;
    zend_long requests;
} job;

static void *serve(void *argument)
{
    const job *job = argument;
    ts_resource(0);
    for (zend_long request = 0; request < job->requests && php_request_startup() == SUCCESS; request++) {
        zend_file_handle file;
        zend_stream_init_filename(&file, job->script);
        php_execute_script(&file);
        zend_destroy_file_handle(&file);
        php_request_shutdown(NULL);
    }
    ts_free_thread();
    return NULL;
}

ZEND_BEGIN_ARG_INFO(serve_arguments, 0)
    ZEND_ARG_INFO(0, script)
    ZEND_ARG_INFO(0, requests)
ZEND_END_ARG_INFO()

PHP_FUNCTION(serve_on_eight_threads)
{
    pthread_t threads[8];
    job job;
    size_t length;
    if (zend_parse_parameters(ZEND_NUM_ARGS(), "pl", &job.script, &length, &job.requests) == FAILURE) {
        RETURN_THROWS();
    }
    for (int i = 0; i < 8; i++) {
        pthread_create(&threads[i], NULL, serve, &job);
    }
    for (int i = 0; i < 8; i++) {
        pthread_join(threads[i], NULL);
    }
}

static const zend_function_entry functions[] = {PHP_FE(serve_on_eight_threads, serve_arguments) PHP_FE_END};

zend_module_entry threads_module_entry = {
    STANDARD_MODULE_HEADER, "threads", functions, NULL, NULL, NULL, NULL, NULL, NULL, STANDARD_MODULE_PROPERTIES,
};

ZEND_GET_MODULE(threads)
