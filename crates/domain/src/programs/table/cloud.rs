//! Cloud providers' command lines, and the tools that change what runs there.

use crate::programs::Role::Unknown;
use crate::programs::Syntax;
use crate::programs::program::{Outside, Program, program};

const fn provider(names: &'static str) -> Program {
    program(names, Unknown)
        .outside(Outside::Always)
        .options("profile= region= output= endpoint-url= query= no-cli-pager")
        .depth(2)
        .shares_options()
        .destructive()
}

pub(super) const ROWS: &[Program] = &[
    // `plan` runs providers and their data sources, and `show` prints the state's secrets.
    program("terraform tofu terragrunt", Unknown)
        .options("chdir=folder var= var-file=read")
        .syntax(Syntax::SingleDash)
        .depth(1)
        .shares_options()
        .effects(
            "... destroy -> publish destroy;
            -destroy ... apply -> publish destroy;
            workspace delete -> publish destroy;
            state rm|push -> publish destroy;
            ... apply -> publish;
            import|taint|untaint|refresh|force-unlock|test -> publish;
            state mv|replace-provider -> publish;
            output|show|console -> reveal;
            state show|pull -> reveal;
            state|workspace list|show -> query;
            providers|graph $ -> query;
            version -> inspect;
            fmt|validate -> build;
            init|get -> install;
            plan -> query execute",
        ),
    program("terraform/apply terraform/destroy tofu/apply tofu/destroy", Unknown)
        .syntax(Syntax::SingleDash)
        .destructive(),
    // Many calls that only get or list print keys, so a query is one whose answer is known to hold none.
    provider("aws").effects(
        "also --endpoint-url|--cli-input-*|--ca-bundle|--no-verify-ssl -> unsure;
        also --debug -> reveal;
        --recursive s3 rm -> publish destroy;
        --delete s3 sync -> publish destroy;
        s3 rb -> publish destroy;
        _ delete-*|terminate-*|batch-delete-*|purge-*|deregister-*|schedule-key-deletion -> publish destroy;
        _ close-account|remove-account* -> publish destroy;
        configure get|export-credentials -> reveal;
        configure list|list-profiles -> inspect;
        _ get-secret-value|batch-get-secret-value|get-parameter*|get-*password*|get-*token* -> reveal;
        _ get-*credential*|get-api-key*|assume-role*|decrypt|presign|get-login* -> reveal;
        _ create-access-key|create-key-pair|generate-*token -> publish reveal;
        s3 ls -> query;
        s3 cp|sync|mv s3://* s3://* -> publish;
        s3 cp|sync s3://* -> unsure;
        sts get-caller-identity -> query;
        s3api list-buckets|list-objects-v2|head-bucket|head-object|get-bucket-location -> query;
        ec2 describe-instances|describe-regions|describe-vpcs|describe-subnets|describe-volumes -> query;
        ec2 describe-security-groups|describe-images|describe-availability-zones -> query;
        ecs|eks list-clusters|list-services|list-tasks|list-nodegroups -> query;
        ecr describe-repositories|describe-images|list-images -> query;
        iam list-users|list-roles|list-policies|list-attached-role-policies -> query;
        logs tail|describe-log-groups|describe-log-streams|filter-log-events|get-log-events -> query;
        cloudformation|dynamodb list-stacks|list-stack-resources|list-tables|describe-table -> query;
        sqs|sns|route53 list-queues|list-topics|list-hosted-zones -> query;
        _ describe-*|list-*|get-*|batch-get-*|head-*|lookup-*|search-*|validate-*|scan|query -> unsure;
        _ wait|update-kubeconfig|login|logout|start-session|help -> unsure;
        configure -> unsure;
        _ _ -> publish",
    ),
    // The verb follows one to four group names, so any word that could be a stricter verb counts as one.
    provider("gcloud gsutil")
        .starts("python python3")
        .options("project= region= zone= format= filter= limit=")
        .effects(
            "also --log-http -> reveal;
        also --flags-file|--*output-file|--access-token-file -> unsure;
        ... delete|destroy|purge|rb|reset -> publish destroy;
        -r|-R|--recursive ... rm -> publish destroy;
        ... print-*-token|access|decrypt|get-key-string|config-helper|sign-*|get-auth-string -> reveal;
        auth describe -> reveal;
        ... ssh|scp|connect|login|revoke|get-credentials|configure-*|activate*|init|cat -> unsure;
        components install|update|remove -> install;
        config set|unset -> unsure;
        ... create|deploy|update*|patch|set-*|add-*|remove-*|start|stop|restart|resize|submit -> publish;
        ... enable|disable|import|export|cp|mv|rm|rsync|publish|execute|call|run-*|cancel -> publish;
        ... apply|replace|upload|write|rollback|promote*|move|suspend|resume|attach-*|detach-* -> publish;
        ... restore|clone|failover|drain|abandon*|recreate* -> publish;
        config get|get-value ... *password* -> reveal;
        config get|get-value project|account|core/*|compute/* $ -> inspect;
        version $ -> inspect;
        logging read -> query;
        auth|projects|services|functions list $ only:--project|--filter|--limit -> query;
        compute instances|disks|networks|zones|regions list $ only:--project|--filter|--limit -> query;
        run|container services|clusters list $ only:--project|--region|--filter|--limit -> query;
        storage ls -> query;
        ls -> query",
        ),
    provider("az").options("n|name= g|resource-group= o|output= query= subscription=").effects(
        "also --debug|--show-secrets|--with-secrets -> reveal;
        ... delete|delete-*|purge -> publish destroy;
        ... get-access-token|*connection-string*|*credential*|*keys|generate-sas|secrets -> reveal;
        ... secret|key|appsettings|admin-key|query-key|*publishing-profiles|list-secrets -> reveal unsure;
        ... login|logout|ssh|download*|backup|rest|configure|config|interactive -> unsure;
        extension|upgrade|bicep -> install;
        ... create*|update|set*|add|remove|deploy|up|start|stop|restart|deallocate|scale|resize -> publish;
        ... upload*|import|invoke|run|enable*|disable*|attach|detach|assign|restore|swap|push -> publish;
        version $ -> inspect;
        account|group|vm|acr list|show $ only:-n|--name|-g|--resource-group|-o|--output|--query|\
         --subscription -> query",
    ),
    program(
        "pulumi cdk sam serverless sls vercel netlify fly flyctl heroku wrangler firebase supabase",
        Unknown,
    )
    .depth(1)
    .effects(
        "... destroy|*:destroy|delete|*:delete|remove|rm|down|reset|*:reset -> publish destroy;
            --show-secrets -> reveal;
            ... token|*:token|config|config:get|env|env:*|secrets -> reveal unsure;
            ... deploy|up|publish|push|promote|rollback -> publish;
            --prod -> publish",
    ),
];
