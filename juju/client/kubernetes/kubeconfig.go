// Package kubernetes reads kubeconfig files and manages the service account through which Juju uses a cluster.
package kubernetes

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"terraform-provider-juju/juju/canon"
	"terraform-provider-juju/juju/client/localfile"
)

// Kubeconfig is the current context of a kubeconfig file. No error quotes the file, which holds secrets.
type Kubeconfig struct {
	cluster kubeCluster
	user    kubeUser
	server  *url.URL
}

type kubeCluster struct {
	Server     string `yaml:"server"`
	ServerName string `yaml:"tls-server-name"`
	ProxyURL   string `yaml:"proxy-url"`
	Insecure   bool   `yaml:"insecure-skip-tls-verify"`
	CAFile     string `yaml:"certificate-authority"`
	CAData     string `yaml:"certificate-authority-data"`
}

type kubeUser struct {
	CertificateFile string      `yaml:"client-certificate"`
	CertificateData string      `yaml:"client-certificate-data"`
	KeyFile         string      `yaml:"client-key"`
	KeyData         string      `yaml:"client-key-data"`
	Token           string      `yaml:"token"`
	TokenFile       string      `yaml:"tokenFile"`
	Username        string      `yaml:"username"`
	Password        string      `yaml:"password"`
	Plugin          *kubePlugin `yaml:"exec"`
}

// kubePlugin is a program that prints a short-lived login.
type kubePlugin struct {
	APIVersion string `yaml:"apiVersion"`
	Command    string
	Args       []string
	Env        []struct{ Name, Value string }
}

// kubeEntry is a named member of any of a kubeconfig's three lists.
type kubeEntry struct {
	Name    string
	Context struct{ Cluster, User string }
	Cluster kubeCluster
	User    kubeUser
}

func kubeEntryNamed(entries []kubeEntry, name string) (kubeEntry, bool) {
	for _, entry := range entries {
		if entry.Name == name {
			return entry, true
		}
	}
	return kubeEntry{}, false
}

// ParseKubeconfig reads the text alone. The files and programs that it names are for later.
func ParseKubeconfig(text string) (*Kubeconfig, error) {
	if err := localfile.Small.CheckText(text); err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be read: %w", err)
	}
	var file struct {
		Current                   string `yaml:"current-context"`
		Contexts, Clusters, Users []kubeEntry
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		if multiline := strings.Contains(strings.TrimSpace(text), "\n"); multiline {
			return nil, fmt.Errorf("it is not a valid kubeconfig (%s)", canon.YAMLFault(err))
		}
		return nil, errors.New("it is not the YAML of a kubeconfig; give the file's content, as file() does, and not its path")
	}
	current, ok := kubeEntryNamed(file.Contexts, file.Current)
	if !ok {
		return nil, errors.New("the kubeconfig's current-context is missing, or is not one of its contexts")
	}
	cluster, hasCluster := kubeEntryNamed(file.Clusters, current.Context.Cluster)
	user, hasUser := kubeEntryNamed(file.Users, current.Context.User)
	if !hasCluster || !hasUser {
		return nil, errors.New("the kubeconfig lacks the cluster or the user that its current context names")
	}
	address := cluster.Cluster.Server
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	server, err := url.Parse(address)
	if err != nil || server.Hostname() == "" || (server.Scheme != "https" && server.Scheme != "http") {
		return nil, errors.New("the server of the kubeconfig's current cluster is not an HTTP or HTTPS address")
	}
	return &Kubeconfig{cluster.Cluster, user.User, server}, nil
}

// kubeMaterial reads a field that is given either in base64 or as a file's path.
func kubeMaterial(field, data, path string) (string, error) {
	switch {
	case data != "":
		content, err := base64.StdEncoding.DecodeString(strings.TrimSpace(data))
		if err != nil {
			return "", fmt.Errorf("the kubeconfig's %s-data is not base64", field)
		}
		return canon.FileText(content), nil
	case path == "":
		return "", nil
	}
	content, err := localfile.Small.Read(path)
	if err != nil {
		return "", fmt.Errorf("the file of the kubeconfig's %s cannot be read: %v", field, errors.Unwrap(err))
	}
	return canon.FileText(content), nil
}

// Server returns the cluster's address as the kubeconfig writes it.
func (k *Kubeconfig) Server() string { return k.cluster.Server }

// Insecure reports whether the kubeconfig sets insecure-skip-tls-verify.
func (k *Kubeconfig) Insecure() bool { return k.cluster.Insecure }

// CACertificate returns the PEM text of the cluster's authority, or "" if there is none.
func (k *Kubeconfig) CACertificate() (string, error) {
	if k.cluster.Insecure {
		return "", nil
	}
	return kubeMaterial("certificate-authority", k.cluster.CAData, k.cluster.CAFile)
}

// kubeLogin is what a user shows to the cluster.
type kubeLogin struct{ certificate, key, token, username, password string }

func (u kubeUser) login() (kubeLogin, error) {
	certificate, certificateErr := kubeMaterial("client-certificate", u.CertificateData, u.CertificateFile)
	key, keyErr := kubeMaterial("client-key", u.KeyData, u.KeyFile)
	token, tokenErr := u.Token, error(nil)
	if token == "" {
		token, tokenErr = kubeMaterial("tokenFile", "", u.TokenFile)
	}
	return kubeLogin{certificate, key, strings.TrimSpace(token), u.Username, u.Password}, cmp.Or(certificateErr, keyErr, tokenErr)
}

// Credential is a login to a cluster, in the form of a Juju cloud credential.
type Credential struct {
	AuthType   string
	Attributes map[string]string
}

// The attributes of a Kubernetes credential.
const (
	kubeTokenAttribute   = "Token"
	kubeAccountAttribute = "rbac-id"
)

// credential returns the login as Juju keeps it. It is not ok if there is none.
func (l kubeLogin) credential() (Credential, bool) {
	switch {
	case l.certificate != "" && l.key != "":
		return Credential{
			"clientcertificate", map[string]string{"ClientCertificateData": l.certificate, "ClientKeyData": l.key},
		}, true
	case l.token != "":
		return Credential{"oauth2", map[string]string{kubeTokenAttribute: l.token}}, true
	}
	return Credential{"userpass", map[string]string{"username": l.username, "password": l.password}}, l.username != ""
}

// UserCredential is the kubeconfig's user, for Juju to use from now on.
func (k *Kubeconfig) UserCredential() (Credential, error) {
	login, err := k.user.login()
	credential, ok := login.credential()
	if err == nil && !ok {
		err = errors.New("the kubeconfig's user has no client certificate, token or password that the controller could keep; " +
			"one that logs in through an exec plugin needs a service account, so unset skip_service_account_creation")
	}
	return credential, err
}

// run asks the plugin for a login, as kubectl does. What it prints is never shown.
func (p *kubePlugin) run(ctx context.Context) (kubeLogin, error) {
	command := exec.CommandContext(ctx, p.Command, p.Args...)
	command.Env = append(os.Environ(),
		fmt.Sprintf(`KUBERNETES_EXEC_INFO={"kind":"ExecCredential","apiVersion":%q,"spec":{"interactive":false}}`, p.APIVersion))
	for _, variable := range p.Env {
		command.Env = append(command.Env, variable.Name+"="+variable.Value)
	}
	// A plugin is often a script, whose children keep its output open after it has ended or been killed.
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return kubeLogin{}, fmt.Errorf("the kubeconfig's exec plugin failed: %v", err)
	}
	var answer struct {
		Status struct{ Token, ClientCertificateData, ClientKeyData string }
	}
	if json.Unmarshal(output, &answer) != nil {
		return kubeLogin{}, errors.New("the kubeconfig's exec plugin did not print an ExecCredential")
	}
	return kubeLogin{
		certificate: answer.Status.ClientCertificateData, key: answer.Status.ClientKeyData, token: answer.Status.Token,
	}, nil
}

// Connect prepares requests to the cluster as the kubeconfig's user.
func (k *Kubeconfig) Connect(ctx context.Context) (*Cluster, error) {
	login, err := k.user.login()
	if _, ok := login.credential(); err == nil && !ok && k.user.Plugin != nil {
		login, err = k.user.Plugin.run(ctx)
	}
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{server: k.server}
	if cluster.tls, err = k.tlsConfig(login); err != nil {
		return nil, err
	}
	if k.cluster.ProxyURL != "" {
		if cluster.proxy, err = url.Parse(k.cluster.ProxyURL); err != nil {
			return nil, errors.New("the kubeconfig's proxy-url is not a URL")
		}
	}
	switch {
	case k.server.Scheme != "https": // as kubectl does, send no secret in the clear
	case login.token != "":
		cluster.authorization = "Bearer " + login.token
	case login.username != "":
		cluster.authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(login.username+":"+login.password))
	case login.certificate == "":
		return nil, errors.New("the kubeconfig's user has no client certificate, token, password or exec plugin")
	}
	return cluster, nil
}

func (k *Kubeconfig) tlsConfig(login kubeLogin) (*tls.Config, error) {
	config := &tls.Config{ServerName: k.cluster.ServerName, InsecureSkipVerify: k.cluster.Insecure, MinVersion: tls.VersionTLS12}
	authority, err := k.CACertificate()
	if err != nil {
		return nil, err
	}
	if authority != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(authority)) {
			return nil, errors.New("the kubeconfig's certificate-authority holds no PEM certificate")
		}
	}
	if login.certificate != "" {
		pair, err := tls.X509KeyPair([]byte(login.certificate), []byte(login.key))
		if err != nil {
			return nil, errors.New("the kubeconfig's client-certificate and client-key are not a PEM certificate and its key")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
